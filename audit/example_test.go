package audit_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/driftaudit/driftaudit/audit"
)

// What kubectl get -o yaml --show-managed-fields prints, cut down. Someone has added a key to a ConfigMap by hand.
const exampleCluster = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/shop.git", path: deploy}
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
status:
  reconciledAt: "2030-01-07T06:00:00Z"
  sync: {status: Synced}
  resources: [{version: v1, kind: ConfigMap, namespace: shop, name: web, status: Synced}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: shop
  annotations:
    argocd.argoproj.io/tracking-id: "shop:/ConfigMap:shop/web"
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"shop"},"data":{"color":"blue"}}'
  managedFields:
    - {manager: argocd-controller, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:color": {}}}}
    - {manager: kubectl-edit, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:debug": {}}}}
data: {color: blue, debug: "true"}
`

// The zero Options audit the cluster of the current kubeconfig context against Git. This example needs neither.
func ExampleRun() {
	res, err := audit.Run(context.Background(), audit.Options{
		Access: audit.Access{Snapshots: []string{"-"}, Stdin: strings.NewReader(exampleCluster)},
		NoGit:  true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range res.Findings {
		fmt.Printf("%s is %s, yet has a finding of %s:\n", finding.Application, finding.ArgoCDSays, finding.Check)
		for _, field := range finding.Fields {
			fmt.Printf("%s = %s, written by %s\n", field.Path, field.Live, finding.Writer)
		}
	}
	// Output:
	// argocd/shop is Synced, yet has a finding of unmanaged-field:
	// data.debug = "true", written by kubectl-edit
}
