# Five situations from Argo CD's own issue tracker.
settings:
  application.resourceTrackingMethod: label
  resource.customizations.ignoreDifferences.apps_StatefulSet: |
    managedFieldsManagers: [kube-controller-manager]
    jsonPointers: [/spec/replicas]
