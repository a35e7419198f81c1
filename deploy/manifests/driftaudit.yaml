# Generated from the chart by `make generate`. Change it in kustomization.yaml.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftaudit
  namespace: "driftaudit"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: driftaudit
  namespace: "driftaudit"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
data:
  config.yaml: |
    {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: driftaudit
  namespace: "driftaudit"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
  # The evidence outlives the release.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: ["ReadWriteOnce"]
  resources:
    requests:
      storage: "10Gi"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: driftaudit:driftaudit
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
rules:
  # No wildcard here: it would include Secrets and nodes/proxy.
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups:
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
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: driftaudit:driftaudit
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: driftaudit:driftaudit
subjects:
  - kind: ServiceAccount
    name: driftaudit
    namespace: "driftaudit"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: driftaudit
  namespace: "driftaudit"
  labels:
    app.kubernetes.io/name: driftaudit
    app.kubernetes.io/instance: "driftaudit"
spec:
  schedule: "0 5 * * *"
  timeZone: "Etc/UTC"
  suspend: false
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata:
      labels:
        app.kubernetes.io/name: driftaudit
        app.kubernetes.io/instance: "driftaudit"
    spec:
      # Two attempts, each with 15 minutes to wait for shards, archive and mail.
      activeDeadlineSeconds: 9000
      backoffLimit: 1
      # Bad config and a tripped gate would only happen again.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: driftaudit, operator: In, values: [2, 3]}
      template:
        metadata:
          labels:
            app.kubernetes.io/instance: driftaudit
            app.kubernetes.io/name: driftaudit
        spec:
          restartPolicy: Never
          serviceAccountName: driftaudit
          automountServiceAccountToken: true
          enableServiceLinks: false
          # On SIGTERM what was audited so far is still archived and mailed.
          terminationGracePeriodSeconds: 120
          securityContext:
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: driftaudit
              image: "driftaudit:unset"
              imagePullPolicy: IfNotPresent
              args:
                - run
                - --config=/etc/driftaudit/config/config.yaml
                - --argocd-namespace=argocd
                - "--archive=/var/lib/driftaudit/archive"
                - "--schedule=0 5 * * *"
                - --time-zone=Etc/UTC
                - --out=/tmp/out
                - --timeout=60m
                - --log-format=json
              env:
                - name: GOMEMLIMIT
                  value: "1GiB"
                - name: DRIFTAUDIT_IMAGE
                  value: "driftaudit:unset"
              resources:
                limits:
                  memory: 2Gi
                requests:
                  cpu: 500m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - {name: config, mountPath: /etc/driftaudit/config, readOnly: true}
                - {name: scratch, mountPath: /tmp}
                - {name: archive, mountPath: /var/lib/driftaudit}
          volumes:
            - name: config
              configMap:
                name: driftaudit
            - name: scratch
              emptyDir:
                sizeLimit: "10Gi"
            - name: archive
              persistentVolumeClaim:
                claimName: driftaudit
