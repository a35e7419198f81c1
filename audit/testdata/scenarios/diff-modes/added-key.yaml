story: Someone adds a key by hand. Neither a server-side diff nor a later sync takes notice.
application:
  metadata: {annotations: {argocd.argoproj.io/compare-options: ServerSideDiff=true}}
  spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}
steps:
- commit: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {mode: safe}}"
- sync: {}
- {inCluster: ConfigMap/web, patch: {data: {debug: "true"}}}
- sync: {}
expect: {argocdSays: Synced, findings: [unmanaged-field ConfigMap/web /data/debug]}
