story: Argo CD manages its own Secret, in which its server keeps a signing key and the admin's password.
steps:
- commit: |
    {apiVersion: v1, kind: Secret, metadata: {name: settings}}
- sync: {}
- inCluster: Secret/settings
  manager: argocd-server
  patch: {stringData: {server.secretkey: made-up, admin.password: made-up, admin.passwordMtime: '2026-01-01T00:00:00Z'}}
expect: {argocdSays: Synced}
