story: A policy adds a variable to three Deployments. That is one finding.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}},
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {selector: {matchLabels: {app: b}},
      template: {metadata: {labels: {app: b}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: c}, spec: {selector: {matchLabels: {app: c}},
      template: {metadata: {labels: {app: c}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
expect: {argocdSays: Synced, findings: [unmanaged-field Deployment/a /spec/template/spec/containers/0/env/0]}
