story: A ConfigMap was exported with its uid and resourceVersion.
steps:
- commit: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: notes}, data: {a: b}}
- sync: {}
- {inGit: ConfigMap/notes, patch: {metadata: {resourceVersion: '7'}}}
- sync: {}
expect: {argocdSays: OutOfSync, findings: [sync-failed ConfigMap/notes]}
