#!/bin/sh
# dist.sh FOLDER VERSION OS/ARCH...   builds an archive for each platform, and checksums.txt. `make dist` calls it.
set -eu
mkdir -p "$1"
out=$(cd "$1" && pwd)
version=$2
shift 2
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=
for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=driftaudit_${version}_${os}_$arch
	echo "Building $name"
	mkdir "$stage/$name"
	# shellcheck disable=SC2086 # TRIMPATH may be empty
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build ${TRIMPATH--trimpath} -ldflags "-s -w -X main.version=$version" \
		-o "$stage/$name/" ./cmd/driftaudit
	cp -R LICENSE README.md docs "$stage/$name"
	mkdir "$stage/$name/deploy"
	cp -R deploy/chart deploy/manifests "$stage/$name/deploy"
	if [ "$os" = windows ]; then
		archive=$name.zip
		rm -f "$out/$archive"
		(cd "$stage" && zip -qr "$out/$archive" "$name")
	else
		archive=$name.tar.gz
		tar -C "$stage" -czf "$out/$archive" "$name"
	fi
	archives="$archives $archive"
done

cd "$out"
sum=sha256sum
command -v sha256sum >/dev/null || sum='shasum -a 256'
# shellcheck disable=SC2086 # split into words
$sum $archives >checksums.txt
cat checksums.txt
