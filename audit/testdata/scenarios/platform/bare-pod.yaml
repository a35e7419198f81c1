story: A person starts a Pod by hand beside an Application.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- apply: '{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}'
  manager: kube-controller-manager
- apply: "{apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {containers: [{name: shell, image: 'shell:1'}]}}"
  manager: kubectl-run
expect: {argocdSays: Synced, findings: [untracked-resource Pod/debug]}
