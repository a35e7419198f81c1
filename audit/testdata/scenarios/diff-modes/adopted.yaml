story: Argo CD adopts, by a server-side apply, what kubectl made. A key that only kubectl set goes with the hand-over.
application: {spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}}
steps:
- apply: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {mode: safe, old: 'yes'}}"
- commit: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {mode: safe}}"
- sync: {}
expect: {argocdSays: Synced}
