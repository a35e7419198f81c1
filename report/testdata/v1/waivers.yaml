version: 1
waivers:
  - id: waived
    severity: low
    fields:
      - metadata.labels.istio.io/tag
    reason: &reason Needed during the migration
    approver: platform-lead@example.com
    expires: 2030-01-21
  - id: lapsed
    severity: medium
    fields: spec.minReadySeconds
    reason: *reason
    approver: platform-lead@example.com
    expires: "2030-01-07"
  - id: grown
    severity: low
    fields: [metadata.labels.debug]
    reason: *reason
    approver: platform-lead@example.com
    expires: 2030-03-11T23:59:59Z
  - check: unmanaged-field
    application: argocd/vault
    cluster: in-cluster
    resource: {group: apps, kind: StatefulSet, namespace: vault, name: vault-*}
    severity: low
    fields: ["metadata.annotations.*"]
    reason: *reason
    approver: platform-lead@example.com
    ticket: https://tickets.example.com/OPS-1
    expires: 2030-03-11
