story: Sealed Secrets merges a key into a Secret that Git has, from the SealedSecret of the same name.
steps:
- commit: |
    {apiVersion: v1, kind: Secret, metadata: {name: login, annotations: {sealedsecrets.bitnami.com/patch: 'true'}}, stringData: {user: shop}}
    ---
    {apiVersion: bitnami.com/v1, kind: SealedSecret, metadata: {name: login}, spec: {encryptedData: {extra: AgBy}}}
- sync: {}
- {inCluster: Secret/login, manager: controller, patch: {stringData: {extra: made-up}}}
- {inCluster: SealedSecret/login, manager: controller, subresource: status, patch: {status: {ready: true}}}
expect: {argocdSays: Synced}
