story: Knative's webhook fills in the defaults of one of its own kinds.
steps:
- commit: |
    {apiVersion: serving.knative.dev/v1, kind: Configuration, metadata: {name: hello}, spec: {template: {spec: {containers: [{image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: Synced}
