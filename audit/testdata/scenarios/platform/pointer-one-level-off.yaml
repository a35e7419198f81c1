story: A rule's pointer leaves out the pod's spec.
application: {spec: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/template/containers/0/image]}]}}
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: Synced, findings: [rule-matches-nothing]}
