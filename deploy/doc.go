// Package deploy holds the Helm chart, the plain manifests, the Dockerfile and their tests. Its only code builds the image.
package deploy
