# No image is published: `make image IMAGE=REGISTRY/driftaudit` builds it and pushes it to a registry of yours.
image:
  repository: ""
  # A tag, a digest ("sha256:…") or both. Quote a tag such as "1.10", which YAML would read as the number 1.1.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# When to audit. The mail has a schedule of its own, config.mail.schedule.
schedule: "0 5 * * *"
timeZone: Etc/UTC
suspend: false
# After this long the audit stops and reports what it has, marked incomplete.
timeoutMinutes: 60

argocdNamespace: argocd

# The config file: see docs/configuration.md.
config: {}
# The text of the waivers file, as from --set-file waivers=waivers.yaml: see docs/waivers.md.
waivers: ""

# Each is given as a value, or as a key of a Secret in the release's namespace.
smtpPassword: {value: "", existingSecret: "", key: smtp-password}
signingKey: {value: "", existingSecret: "", key: signing-key}
maskKey: {value: "", existingSecret: "", key: mask-key}
# For config.mail.smtp.oauth, in place of smtpPassword.
smtpClientSecret: {value: "", existingSecret: "", key: smtp-client-secret}
# For config.argocdServer: a read-only token and, if it is self-signed, its certificate. See docs/argocd-api.md.
argocdToken: {value: "", existingSecret: "", key: argocd-token}
argocdCA: {value: "", existingSecret: "", key: ca.crt}
# The contexts of config.clusterContexts. With no current-context in it, the pod's own cluster is Argo CD's.
kubeconfig: {value: "", existingSecret: "", key: kubeconfig}

# The pod's workload identity, for clusters, repositories and the archive's bucket: see docs/cloud.md.
identity:
  aws: {roleARN: ""}
  gcp: {serviceAccount: ""}
  azure: {clientID: "", tenantID: ""}

archive:
  # A bucket: s3://, gs:// or azblob://. Give the pod its workload identity in identity.
  url: ""
  # Without a bucket the archive is on a volume claim. The chart's own claim is kept when the release is removed.
  existingClaim: ""
  size: 10Gi
  storageClassName: ""
  accessModes: [ReadWriteOnce]

# The API server's audit log, which names users and shows reverted changes: see docs/audit-log.md.
auditLog:
  # A bucket that it is exported to: s3://, gs:// or azblob://. Give the pod its workload identity in identity.
  url: ""
  # A volume that holds it, such as {persistentVolumeClaim: {claimName: audit-log}}. It is mounted read-only.
  volume: {}
  # The folder in that volume to read.
  subPath: ""

# With more than one, each run is an Indexed Job of this many pods. They need a bucket or a ReadWriteMany claim.
shards: 1

# Every rule is get and list.
rbac:
  create: true
  # Reads the Secrets in argocdNamespace: the credentials for private repositories and for other clusters.
  # Whoever can run a pod as this service account can then read them too, and most can write to their clusters.
  readArgoCDSecrets: false
  # Reads every Secret in the cluster, to audit their values by keyed hash. Without it they are listed as a gap.
  readSecrets: false
  # Every resource of these API groups is readable. The core group is listed resource by resource, because its
  # wildcard would include Secrets and nodes/proxy.
  groups:
    - admissionregistration.k8s.io
    - apiextensions.k8s.io
    - apiregistration.k8s.io
    - apps
    - argoproj.io
    - autoscaling
    - autoscaling.k8s.io
    - batch
    - cert-manager.io
    - certificates.k8s.io
    - coordination.k8s.io
    - discovery.k8s.io
    - external-secrets.io
    - flowcontrol.apiserver.k8s.io
    - gateway.networking.k8s.io
    - keda.sh
    - monitoring.coreos.com
    - networking.k8s.io
    - node.k8s.io
    - policy
    - rbac.authorization.k8s.io
    - resource.k8s.io
    - scheduling.k8s.io
    - snapshot.storage.k8s.io
    - storage.k8s.io
  # The groups of your other custom resources. `driftaudit doctor` names those that are missing.
  extraGroups: []

serviceAccount:
  create: true
  # The release's full name by default.
  name: ""
  annotations: {}

resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {memory: 2Gi}
# GOMEMLIMIT. Keep it near half of the memory limit: the render workers share the container.
goMemLimit: 1GiB
# The limit of /tmp, which holds the clones and the reports.
scratchSize: 10Gi

# Runs driftaudit doctor, as the CronJob would run, on `helm test`.
doctor:
  enabled: true

networkPolicy:
  # Allows no ingress, and egress to these ports alone: DNS, SSH, HTTPS, mail and the API server.
  enabled: false
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 22, protocol: TCP}
        - {port: 443, protocol: TCP}
        - {port: 465, protocol: TCP}
        - {port: 587, protocol: TCP}
        - {port: 6443, protocol: TCP}

prometheusRule:
  # Alerts when no Job has succeeded lately. It needs the Prometheus Operator and kube-state-metrics.
  enabled: false
  maxAgeHours: 50
  severity: warning
  labels: {}

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
# Set runAsUser, runAsGroup and fsGroup to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
