story: Git drops a key from a Secret's stringData. The sync succeeds, and the key stays.
steps:
- commit: "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: shop, old: made-up}}"
- sync: {}
- {inGit: Secret/db, patch: {stringData: {old: null}}}
- sync: {}
expect: {argocdSays: Synced, findings: [leftover-field Secret/db /data/old]}
