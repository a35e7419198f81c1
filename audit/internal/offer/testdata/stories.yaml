# Each story is an Application with a folder and a namespace of its name, and a child of the Application "root".
#   application  a merge patch over a plain Application, which syncs by itself and heals itself
#   git, later   its files, and those of a second commit
#   byHand       a script that runs once, in its namespace
#   controller   a script that runs after every sync
#   finds        the checks that it must cause
# A controller's fight has no steady state under self-heal, so those stories only auto-sync, and the test syncs for them.

added-variable:
  git: &web
    web.yaml: &deployment |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
            - {name: web, image: "web:1", env: [{name: MODE, value: a}]}
  byHand: kubectl set env deployment/web DEBUG=1
  finds: [unmanaged-field]

privileged:
  git: *web
  byHand: &privilege |
    kubectl patch deployment/web -p '{"spec":{"template":{"spec":{"containers":[{"name":"web","securityContext":{"privileged":true}}]}}}}'
  finds: [unmanaged-field]

privileged-server-side:
  application: {spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}}
  git: *web
  byHand: *privilege
  finds: [unmanaged-field]

added-sidecar:
  git: *web
  byHand: |
    kubectl patch deployment/web -p '{"spec":{"template":{"spec":{"containers":[{"name":"debug","image":"shell:1"}]}}}}'
  finds: [unmanaged-field]

added-probe:
  git: *web
  byHand: |
    kubectl patch deployment/web -p '{"spec":{"template":{"spec":{"containers":[{"name":"web","livenessProbe":{"tcpSocket":{"port":80}}}]}}}}'
  finds: [unmanaged-field]

added-secret-key:
  git: {login.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {user: c2hvcA==}}"}
  byHand: |
    kubectl patch secret/login -p '{"stringData":{"password":"made up for this test"}}'
  finds: [unmanaged-field]

added-port:
  git: {web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}"}
  byHand: |
    kubectl patch service/web --type=json -p '[{"op":"add","path":"/spec/ports/-","value":{"name":"debug","port":5005}}]'
  finds: [unmanaged-field]

made-by-hand:
  git: &settings
    settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: a, size: s}}"
  byHand: kubectl create deployment extra --image=extra:1
  finds: [untracked-resource]

hidden-edit:
  application: &ignoresMode
    spec:
      ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/mode]}]
      syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
  git: *settings
  byHand: |
    kubectl patch configmap/settings -p '{"data":{"mode":"z"}}'
  finds: [ignored-cluster-change]

swallowed:
  application: *ignoresMode
  git: *settings
  later: &modeB
    settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: b, size: s}}"
  finds: [ignored-git-change]

swallowed-unrespected:
  application: {spec: {ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/mode]}]}}
  git: *settings
  later: *modeB
  finds: [ignored-git-change]

edited-without-self-heal:
  application: &noHealing {spec: {syncPolicy: {automated: {selfHeal: false}}}}
  git: *web
  byHand: kubectl set image deployment/web web=web:hotfix
  finds: [pending-sync]

not-pruned:
  git:
    <<: *settings
    old.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: old, annotations: {argocd.argoproj.io/sync-options: Prune=false}}}"
  later: {old.yaml: ""}
  application: *noHealing
  finds: [prune-blocked]

orphaned:
  git:
    <<: *settings
    old.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: old, annotations: {argocd.argoproj.io/compare-options: IgnoreExtraneous}}}"
  later: {old.yaml: ""}
  finds: [orphaned-resource]

autoscaled:
  application: *noHealing
  git: &scaled
    web.yaml: *deployment
    hpa.yaml: &autoscaler |
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 3, maxReplicas: 9}
  controller: &scale |
    kubectl patch deployment/web --subresource=scale --field-manager=kube-controller-manager --type=merge -p '{"spec":{"replicas":5}}'
  finds: [controller-fight]

unrespected-rule:
  application: {spec: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]}}
  git: *scaled
  controller: *scale
  finds: [rule-not-respected]

too-broad:
  application:
    spec:
      ignoreDifferences: [{kind: Service, jsonPointers: [/spec/clusterIP]}, {group: apps, kind: Deployment, jsonPointers: [/spec]}]
      syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
  git: *scaled
  controller: *scale
  finds: [rule-too-broad]

managers-and-paths:
  application:
    spec:
      ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas], managedFieldsManagers: [kube-controller-manager]}]
      syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}
  git: *scaled
  controller: *scale
  finds: [rule-or-semantics]

misspelt-rule:
  application: {spec: {ignoreDifferences: [{group: apps/v1, kind: Deployment, jsonPointers: [/spec/replicas]}]}}
  git: *web
  finds: [rule-matches-nothing]

invalid-rule:
  application: {spec: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [spec/replicas]}]}}
  git: *web
  finds: [rule-invalid]

provider-tags:
  application: *noHealing
  git: {queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs}, spec: {tags: [{key: team, value: search}]}}"}
  controller: |
    kubectl patch queue/jobs --field-manager=queue-operator --type=merge -p '{"spec":{"tags":[{"key":"team","value":"search"},{"key":"kind","value":"queue"}]}}'
  finds: [controller-fight]

mirrored-secret:
  application: *noHealing
  git: {cert.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: cert, annotations: {mirror.example.com/from: edge/cert}}, data: null}"}
  controller: |
    kubectl patch secret/cert --field-manager=mirror-controller --type=merge -p '{"data":{"tls.crt":"bWFkZSB1cA==","tls.key":"bWFkZSB1cCB0b28="}}'
  finds: [controller-fight]

copied-mark:
  application: *noHealing
  git: {login.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: login}}"}
  controller: |
    kubectl annotate --overwrite secret/login --field-manager=vault-operator argocd.argoproj.io/tracking-id=copied-mark:vault.example.com/RemoteSecret:copied-mark/sso
  finds: [controller-fight]

new-selector:
  application: {spec: {syncPolicy: {automated: {selfHeal: false}, retry: {limit: 0}}}}
  git: *web
  later:
    web.yaml: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: shop}}
        template:
          metadata: {labels: {app: shop}}
          spec:
            containers:
            - {name: web, image: "web:1", env: [{name: MODE, value: a}]}
  finds: [immutable-field]

defaults-in-list:
  application: *noHealing
  git: {queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}, spec: {backends: [{name: a}]}}"}
  finds: [server-default]

respelt:
  application: *noHealing
  git: {queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs}, spec: {memory: 2048Mi, topics: [b, a]}}"}
  controller: |
    kubectl patch queue/jobs --field-manager=queue-operator --type=merge -p '{"spec":{"memory":"2Gi","topics":["a","b"]}}'
  finds: [equivalent-value]

typo-in-values:
  application: {spec: {source: {helm: {valueFiles: [prod.yaml]}}, syncPolicy: {automated: {selfHeal: false}}}}
  git:
    Chart.yaml: &chart "{apiVersion: v2, name: chart, version: 1.0.0}"
    values.yaml: "queue: {partitions: 1}"
    prod.yaml: "queue: {partitions: 3, retension: 7d}"
    templates/queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs}, spec: {{ toJson .Values.queue }} }"
  finds: [dropped-field]

override:
  git:
    Chart.yaml: *chart
    values.yaml: "mode: a"
    templates/settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: {{ .Values.mode }} }}"
  byHand: argocd app set override --parameter mode=hotfix
  # The finding names the parameter, and not the field that is made from it.
  alsoChanges: [ConfigMap/settings /data/mode]
  finds: [parameter-override]

production:
  application: {spec: {source: {path: production/overlay}, syncPolicy: {automated: {selfHeal: false}}}}
  git:
    base/kustomization.yaml: "resources: [web.yaml, queue.yaml]"
    base/web.yaml: *deployment
    base/queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs}, spec: {partitions: 1}}"
    overlay/kustomization.yaml: "{resources: [../base, hpa.yaml], patches: [{path: queue.yaml}]}"
    overlay/hpa.yaml: *autoscaler
    overlay/queue.yaml: "{apiVersion: data.example.com/v1, kind: Queue, metadata: {name: jobs}, spec: {partitions: 8, retension: 30d}}"
  controller: *scale
  finds: [controller-fight, dropped-field]

staging:
  git: {kustomization.yaml: "resources: [../production/base]"}

tagged-overlay:
  application: *noHealing
  git: {kustomization.yaml: "{namePrefix: eu-, resources: [../production/base]}"}
  controller: |
    kubectl patch queue/eu-jobs --field-manager=queue-operator --type=merge -p '{"spec":{"partitions":2}}'
  finds: [controller-fight]

# An ApplicationSet generates these two from one folder.
shop-eu:
  generated: true
  git: *scaled
  controller: *scale
  finds: [controller-fight]

shop-us:
  generated: true
