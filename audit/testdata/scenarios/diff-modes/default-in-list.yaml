story: A CRD has a default inside a list that is applied whole. The structured-merge diff does not know it; a dry run does.
application: {spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}}
steps:
- commit: "{apiVersion: example.com/v1, kind: Pool, metadata: {name: web}, spec: {routes: [{name: one}]}}"
- sync: {}
expect: {argocdSays: OutOfSync, findings: [server-default Pool/web /spec/routes/0/weight]}
since:
- {releases: [3.6.0], expect: {argocdSays: Synced}}
