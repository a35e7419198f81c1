# For a pipeline that must use Docker; `make image` needs none. From the repository's root:
# docker build -f deploy/Dockerfile --build-arg VERSION=0.1.0 -t YOUR-REGISTRY/driftaudit:0.1.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ENV GOTOOLCHAIN=auto CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=devel
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /image/driftaudit ./cmd/driftaudit \
 && install -d -m 1777 /image/tmp \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install -m 644 LICENSE /image/LICENSE \
 && echo 'driftaudit:x:65532:65532::/tmp:/sbin/nologin' >/image/etc/passwd

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENV HOME=/tmp
WORKDIR /tmp
ENTRYPOINT ["/driftaudit"]
