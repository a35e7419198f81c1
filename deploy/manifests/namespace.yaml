apiVersion: v1
kind: Namespace
metadata:
  name: driftaudit
  labels:
    pod-security.kubernetes.io/enforce: restricted
