# Fields that every kind has, and those below a kind's podAt.
metadata:
  /metadata/labels/tier: [front, back, ""]
  /metadata/labels/app.kubernetes.io~1version: ["1", "2"]
  /metadata/annotations/example.com~1owner: [payments, search]
pod:
  /metadata/labels/track: [stable, canary]
  /metadata/annotations: [{}, {checksum: a}, {checksum: b}, {checksum: a, scrape: "true"}]
  /spec/hostPID: [true, false]
  /spec/terminationGracePeriodSeconds: [0, 30, 60]
  /spec/nodeSelector: [{}, {pool: a}, {pool: b}, {pool: a, disk: ssd}]
  /spec/securityContext: [{}, {runAsUser: 0}, {runAsUser: 1000, runAsNonRoot: true}]
  /spec/imagePullSecrets: [[], [{name: one}], [{name: one}, {name: two}]]
  /spec/tolerations:
  - []
  - [{key: spot, operator: Exists}]
  - [{key: spot, operator: Exists, effect: NoSchedule}]
  - [{key: spot, operator: Exists}, {key: gpu, value: "yes"}]
  /spec/volumes:
  - [{name: scratch, emptyDir: {}}]
  - [{name: scratch, emptyDir: {sizeLimit: 1024Mi}}]
  - [{name: scratch, emptyDir: {}}, {name: config, configMap: {name: web}}]
  - [{name: config, configMap: {name: api, defaultMode: 256}}]
  /spec/initContainers:
  - [{name: migrate, image: "migrate:1"}]
  - [{name: migrate, image: "migrate:2"}, {name: warm, image: warm}]
  - [{name: warm, image: warm}, {name: migrate, image: "migrate:2"}]
  /spec/containers/0/image: ["web:1", "web:2", "web:latest"]
  /spec/containers/0/imagePullPolicy: [Always, IfNotPresent]
  /spec/containers/0/args: [[], [--a], [--a, --b], [--b, --a]]
  /spec/containers/0/resources:
  - {}
  - {requests: {cpu: 500m}}
  - {requests: {cpu: 0.5, memory: 1024Mi}}
  - {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 2Gi}}
  /spec/containers/0/ports: [[{containerPort: 80}], [{containerPort: 80, name: http, protocol: TCP}], [{containerPort: 80}, {containerPort: 9090}]]
  /spec/containers/0/readinessProbe:
  - {httpGet: {port: 80}}
  - {httpGet: {port: 80, path: /ready}, initialDelaySeconds: 0}
  - {httpGet: {port: 80}, initialDelaySeconds: 5, periodSeconds: 20}
  /spec/containers/0/env:
  - []
  - [{name: LEVEL, value: info}]
  - [{name: LEVEL, value: debug}]
  - [{name: LEVEL, value: ""}]
  - [{name: LEVEL, value: info}, {name: DB_PASSWORD, value: one}]
  - [{name: DB_PASSWORD, value: one}, {name: LEVEL, value: info}]
  - [{name: LEVEL, value: info}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  - [{name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
