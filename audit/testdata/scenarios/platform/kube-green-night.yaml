story: kube-green scales to zero for the night, as the SleepInfo beside the Deployment asks.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
    ---
    {apiVersion: kube-green.com/v1, kind: SleepInfo, metadata: {name: nights}, spec: {weekdays: 1-5, sleepAt: '20:00', wakeUpAt: '08:00'}}
- sync: {}
- {inCluster: Deployment/web, manager: kube-green, patch: {spec: {replicas: 0}}}
expect: {argocdSays: Synced}
