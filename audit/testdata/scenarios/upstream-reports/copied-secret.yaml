story: An operator copies a Secret with its labels. Label tracking claims the copy, and would prune it.
steps:
- commit: "{apiVersion: v1, kind: Secret, metadata: {name: users}, stringData: {htpasswd: made-up}}"
- sync: {}
- manager: authentication-operator
  serverSide: true
  apply: "{apiVersion: v1, kind: Secret, metadata: {name: users-copy, labels: {app.kubernetes.io/instance: copied-secret}}, stringData: {htpasswd: made-up}}"
expect: {argocdSays: OutOfSync, findings: [copied-tracking Secret/users-copy]}
