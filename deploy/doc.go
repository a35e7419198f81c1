// Package deploy holds the Helm chart, the plain manifests, the Dockerfile and their tests. It has no code.
package deploy
