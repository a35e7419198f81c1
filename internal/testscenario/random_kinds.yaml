# The kinds of the random scenarios. Each has a least manifest, and for some of its fields the values that they may be given.
# A field may also be left out, unless it is under "required". Those under "immutable" are chosen once.
- base:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {app: web}}
      template: &template
        metadata: {labels: {app: web}}
        spec: {containers: [{name: web, image: "web:1"}]}
  podAt: /spec/template
  fields:
    /spec/replicas: [0, 1, 2, 5]
    /spec/minReadySeconds: [0, 10]
    /spec/revisionHistoryLimit: [3, 10]
    /spec/paused: [true, false]
    /spec/strategy:
    - {}
    - {type: RollingUpdate}
    - {rollingUpdate: {maxSurge: 1}}
    - {type: RollingUpdate, rollingUpdate: {maxSurge: 50%, maxUnavailable: 0}}
- base: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
  podAt: /spec/template
  immutable: [/spec/volumeClaimTemplates]
  fields:
    /spec/replicas: [1, 3]
    /spec/updateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {type: RollingUpdate, rollingUpdate: {partition: 1}}]
    /spec/volumeClaimTemplates:
    - [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    - [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]
- base: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
  podAt: /spec/template
  fields:
    /spec/updateStrategy: [{type: OnDelete}, {rollingUpdate: {maxUnavailable: 10%}}]
- base:
    apiVersion: batch/v1
    kind: CronJob
    spec:
      schedule: "0 1 * * *"
      jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, containers: [{name: web, image: "web:1"}]}}}}
  podAt: /spec/jobTemplate/spec/template
  required: [/spec/schedule]
  fields:
    /spec/schedule: ["0 1 * * *", "@hourly"]
    /spec/suspend: [true, false]
    /spec/concurrencyPolicy: [Allow, Forbid]
    /spec/jobTemplate/spec/backoffLimit: [0, 6]
- base: {apiVersion: v1, kind: Service, spec: {ports: [{name: http, port: 80}]}}
  required: [/spec/ports]
  fields:
    /spec/type: [ClusterIP, NodePort]
    /spec/selector: [{}, {app: web}, {app: api}, {app: web, track: stable}]
    /spec/publishNotReadyAddresses: [true, false]
    /spec/ports:
    - [{name: http, port: 80}]
    - [{name: http, port: 80, targetPort: 8080, protocol: TCP}]
    - [{name: http, port: 80, targetPort: http}, {name: metrics, port: 9090}]
    - [{name: metrics, port: 9090}, {name: http, port: 80, targetPort: http}]
- base: {apiVersion: v1, kind: ConfigMap}
  fields:
    /data: [{}, {a: "1"}, {a: "2"}, {a: "1", b: ""}, {a: "1", b: "2", app.conf: "x = 1\n"}]
    /binaryData: [{logo: AQID}, {logo: AQIE}]
- base: {apiVersion: v1, kind: Secret}
  immutable: [/type]
  fields:
    /type: [Opaque]
    /data: [{user: YWRtaW4=}, {user: cm9vdA==}, {user: YWRtaW4=, token: b25l}]
    /stringData: [{password: one}, {password: two}, {password: one, host: db}]
- base: {apiVersion: v1, kind: ServiceAccount}
  fields:
    /automountServiceAccountToken: [true, false]
    /imagePullSecrets: [[], [{name: one}], [{name: one}, {name: two}]]
    /secrets: [[{name: one}], [{name: one}, {name: two}]]
- base: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: "10"}}}
  fields:
    /spec/hard/cpu: [2, "2", 2000m, "0.5"]
    /spec/hard/memory: [1Gi, 1024Mi, 2G]
- base:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    spec: {defaultBackend: &backend {service: {name: web, port: {number: 80}}}}
  fields:
    /spec/ingressClassName: [internal, public]
    /spec/tls: [[], [{hosts: [a.example.com]}], [{hosts: [a.example.com, b.example.com], secretName: tls}]]
    /spec/rules:
    - [&host {host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: *backend}]}}]
    - [{host: a.example.com, http: {paths: [{path: /api, pathType: Exact, backend: *backend}]}}]
    - [*host, {host: b.example.com}]
    - [{host: b.example.com}, *host]
- base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
  required: [/spec/podSelector]
  fields:
    /spec/podSelector: [{}, {matchLabels: {app: web}}, {matchLabels: {app: web, track: stable}}]
    /spec/policyTypes: [[Ingress], [Ingress, Egress]]
    /spec/ingress:
    - []
    - [{}]
    - [{ports: [{port: 80}]}]
    - [{ports: [{port: 80, protocol: TCP}], from: [{podSelector: {}}]}, {from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]
- base: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}
  required: [/spec/maxUnavailable]
  fields:
    /spec/maxUnavailable: [0, 1, 50%]
    /spec/selector: [{matchLabels: {app: web}}, {matchLabels: {app: api}}, {matchLabels: {app: web, track: stable}}]
- base:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
  required: [/spec/maxReplicas]
  fields:
    /spec/maxReplicas: [5, 10]
    /spec/minReplicas: [1, 2]
    /spec/behavior: [{scaleDown: {stabilizationWindowSeconds: 60}}, {scaleDown: {stabilizationWindowSeconds: 600}}]
    /spec/metrics:
    - [&cpu {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
    - [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}, *cpu]
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
  fields: &rules
    /rules:
    - []
    - [&read {apiGroups: [""], resources: [pods], verbs: [get, list]}]
    - [{apiGroups: [""], resources: [pods], verbs: [get, list, delete]}]
    - [*read, {apiGroups: [apps], resources: [deployments], verbs: [get], resourceNames: []}]
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
  fields: *rules
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
  fields:
    /subjects:
    - [{kind: Group, name: developers}]
    - [{kind: ServiceAccount, name: web, namespace: default, apiGroup: ""}]
    - [{kind: Group, name: developers, apiGroup: rbac.authorization.k8s.io}, {kind: User, name: oncall}]
- base:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    webhooks:
    - {name: check.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: check, namespace: default}}}
  fields:
    /webhooks/0/failurePolicy: [Fail, Ignore]
    /webhooks/0/timeoutSeconds: [5, 10]
    /webhooks/0/clientConfig/caBundle: ["", Cg==, b25l]
    /webhooks/0/namespaceSelector: [{}, {matchExpressions: [{key: system, operator: DoesNotExist}]}, {matchLabels: {checked: "yes"}}]
    /webhooks/0/rules:
    - [{apiGroups: [unused.example.com], apiVersions: [v1], resources: [things], operations: [CREATE]}]
    - [{apiGroups: [unused.example.com], apiVersions: [v1], resources: [things], operations: [CREATE, UPDATE], scope: Namespaced}]
- base: {apiVersion: example.com/v1, kind: Widget, spec: {size: 1}}
  required: [/spec/size]
  fields:
    /spec/size: [0, 1, 2]
    /spec/mode: [safe, fast, ""]
    /spec/enabled: [true, false]
    /spec/options: [{}, {a: "1"}, {a: "2"}, {a: "1", b: "2"}]
    /spec/selector: [{app: web}, {app: web, track: stable}]
    /spec/zones: [[], [a], [a, b], [b, a]]
    /spec/routes: &items
    - []
    - [{name: one}]
    - [{name: one, weight: 1}]
    - [{name: one, weight: 2, path: /}]
    - [{name: one, weight: 1}, {name: two, weight: 2}]
    - [{name: two, weight: 2}, {name: one, weight: 1}]
    /spec/members: *items
- base: {apiVersion: example.com/v1, kind: Gadget, spec: {template: *template}}
  podAt: /spec/template
  fields:
    /spec/replicas: [1, 2]
    /spec/steps: *items
    /spec/values: [{}, {a: {b: 1}}, {a: {b: 2, c: [1, 2]}}, {a: text}]
