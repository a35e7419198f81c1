apiVersion: v2
name: driftaudit
description: A read-only CronJob that audits Argo CD for drift it does not show
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [argo-cd, gitops, drift, audit]
