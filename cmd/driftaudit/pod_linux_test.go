package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

// start does a kubelet's part for an admitted pod. It runs the binary as the pod's user, in a read-only root that
// holds the image and the pod's volumes, with the pod's arguments and variables. The claim's files stay in that root.
func (r *release) start(pod *corev1.Pod) *process {
	t, container := r.t, pod.Spec.Containers[0]
	t.Helper()
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Spec.Volumes {
			if volume.Name == mount.Name {
				r.mount(pod, volume.VolumeSource, filepath.Join(r.root.dir, mount.MountPath))
			}
		}
	}
	server, err := url.Parse(r.cluster.Config.Host)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "/driftaudit", container.Args...)
	cmd.Dir, cmd.Env = "/tmp", []string{"HOME=/tmp", "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
	for _, variable := range container.Env {
		value := variable.Value
		if from := variable.ValueFrom; from != nil {
			value = pod.Labels[strings.Split(from.FieldRef.FieldPath, "'")[1]]
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+value)
		for i, arg := range cmd.Args {
			cmd.Args[i] = strings.ReplaceAll(arg, "$("+variable.Name+")", value)
		}
	}
	user := int(*pod.Spec.SecurityContext.RunAsUser)
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: r.root.dir, Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.Credential.NoSetGroups = syscall.CLONE_NEWUSER, true
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getegid(), Size: 1}}
	}
	p, err := startProcess(t, cmd)
	if errors.Is(err, os.ErrPermission) {
		testprogram.Unavailable(t, fmt.Sprint("running a pod's command needs root or user namespaces: ", err))
	}
	must(t, err)
	return p
}

// newImage lays out what deploy/Dockerfile and the container runtime give a pod.
func newImage(t *testing.T) *workspace {
	t.Helper()
	if underRace() {
		t.Skip("with the race detector the binary is not static")
	}
	root := newWorkspace(t)
	must(t, os.Chmod(root.dir, 0o755))
	must(t, os.Link(binary, root.path("driftaudit")))
	root.write("dev/null", "")
	must(t, os.Chmod(root.path("dev/null"), 0o666))
	return root
}

func (r *release) mount(pod *corev1.Pod, volume corev1.VolumeSource, dir string) {
	r.t.Helper()
	must(r.t, os.MkdirAll(dir, 0o755))
	switch {
	case volume.EmptyDir != nil:
		must(r.t, os.Chmod(dir, 0o777))
	case volume.PersistentVolumeClaim != nil:
		_, err := r.api.CoreV1().PersistentVolumeClaims(r.namespace).Get(r.t.Context(), volume.PersistentVolumeClaim.ClaimName, metav1.GetOptions{})
		must(r.t, errors.Join(err, os.Chmod(dir, 0o777)))
	case volume.ConfigMap != nil:
		source := corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: volume.ConfigMap.LocalObjectReference}}
		r.project(pod, source, dir, *volume.ConfigMap.DefaultMode)
	default:
		for _, source := range volume.Projected.Sources {
			r.project(pod, source, dir, *volume.Projected.DefaultMode)
		}
	}
}

func (r *release) project(pod *corev1.Pod, source corev1.VolumeProjection, dir string, mode int32) {
	t, core, files := r.t, r.api.CoreV1(), map[string]string{}
	t.Helper()
	switch {
	case source.ConfigMap != nil:
		configMap, err := core.ConfigMaps(r.namespace).Get(t.Context(), source.ConfigMap.Name, metav1.GetOptions{})
		must(t, err)
		files = configMap.Data
	case source.Secret != nil:
		secret, err := core.Secrets(r.namespace).Get(t.Context(), source.Secret.Name, metav1.GetOptions{})
		must(t, err)
		for _, item := range source.Secret.Items {
			files[item.Path] = string(secret.Data[item.Key])
		}
	case source.ServiceAccountToken != nil:
		account, err := r.cluster.AccountConfig(t.Context(), r.namespace, pod.Spec.ServiceAccountName)
		must(t, err)
		files[source.ServiceAccountToken.Path] = account.BearerToken
	case source.DownwardAPI != nil:
		files["namespace"] = r.namespace
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			continue // An earlier pod of this release has it, and may be reading it.
		}
		must(t, os.WriteFile(path, []byte(text), os.FileMode(mode)))
		if os.Geteuid() == 0 {
			must(t, os.Chown(path, 0, int(*pod.Spec.SecurityContext.FSGroup)))
		}
	}
}
