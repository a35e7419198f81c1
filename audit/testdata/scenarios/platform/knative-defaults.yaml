story: Knative's webhook fills in the defaults of one of its own kinds.
steps:
- commit: |
    {apiVersion: serving.knative.dev/v1, kind: Configuration, metadata: {name: hello}, spec: {template: {spec: {containers: [{image: 'app:1'}]}}}}
# The API server refuses a new kind under a policy until it has polled for its schema.
- sync: {}
- sync: {}
- sync: {}
- sync: {}
expect: {argocdSays: Synced}
