apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - driftaudit.yaml
  # Reading Secrets is a choice of its own: see docs/install.md.
  # - read-argocd-secrets.yaml
  # - read-secrets.yaml

# No image is published: `make image IMAGE=REGISTRY/driftaudit` pushes one to a registry of yours.
images:
  - name: driftaudit
    newName: registry.example.com/driftaudit
    newTag: 0.1.0

# The archive records the image that ran.
replacements:
  - source: {kind: CronJob, fieldPath: spec.jobTemplate.spec.template.spec.containers.0.image}
    targets:
      - select: {kind: CronJob}
        fieldPaths: ["spec.jobTemplate.spec.template.spec.containers.0.env.[name=DRIFTAUDIT_IMAGE].value"]

# The config file: see docs/configuration.md.
patches:
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: driftaudit, namespace: driftaudit}
      data:
        config.yaml: |
          teamLabel: team
