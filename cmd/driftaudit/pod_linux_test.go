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
	r.t.Helper()
	return startInRoot(r.t, r.command(pod), r.root.dir, int(*pod.Spec.SecurityContext.RunAsUser))
}

// command lays out a pod's volumes, and gives what it runs.
func (r *release) command(pod *corev1.Pod) *exec.Cmd {
	t, container := r.t, pod.Spec.Containers[0]
	t.Helper()
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Spec.Volumes {
			if volume.Name == mount.Name {
				r.mount(pod, volume.VolumeSource, filepath.Join(r.root.dir, mount.MountPath))
			}
		}
	}
	if *pod.Spec.AutomountServiceAccountToken {
		r.mountToken(pod)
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
	return cmd
}

func startInRoot(t *testing.T, cmd *exec.Cmd, root string, user int) *process {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}}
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

// newImage lays out what the image and the container runtime give a pod.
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
	t, core, files, mode := r.t, r.api.CoreV1(), map[string]string{}, int32(0)
	t.Helper()
	switch {
	case volume.PersistentVolumeClaim != nil:
		_, err := core.PersistentVolumeClaims(r.namespace).Get(t.Context(), volume.PersistentVolumeClaim.ClaimName, metav1.GetOptions{})
		must(t, err)
		fallthrough
	case volume.EmptyDir != nil:
		must(t, errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o777)))
	case volume.ConfigMap != nil:
		configMap, err := core.ConfigMaps(r.namespace).Get(t.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
		must(t, err)
		files, mode = configMap.Data, *volume.ConfigMap.DefaultMode
	default:
		mode = *volume.Projected.DefaultMode
		for _, source := range volume.Projected.Sources {
			secret, err := core.Secrets(r.namespace).Get(t.Context(), source.Secret.Name, metav1.GetOptions{})
			must(t, err)
			for _, item := range source.Secret.Items {
				files[item.Path] = string(secret.Data[item.Key])
			}
		}
	}
	r.place(pod, dir, files, os.FileMode(mode))
}

func (r *release) mountToken(pod *corev1.Pod) {
	r.t.Helper()
	account, err := r.cluster.AccountConfig(r.t.Context(), r.namespace, pod.Spec.ServiceAccountName)
	must(r.t, err)
	r.place(pod, r.root.path("var/run/secrets/kubernetes.io/serviceaccount"),
		map[string]string{"token": account.BearerToken, "ca.crt": string(account.CAData), "namespace": r.namespace}, 0o640)
}

// place writes a volume's files, unless an earlier pod of the release has them and may be reading.
func (r *release) place(pod *corev1.Pod, dir string, files map[string]string, mode os.FileMode) {
	r.t.Helper()
	if _, err := os.Stat(dir); err == nil {
		return
	}
	must(r.t, os.MkdirAll(dir, 0o755))
	for name, text := range files {
		must(r.t, os.WriteFile(filepath.Join(dir, name), []byte(text), mode))
		if os.Geteuid() == 0 {
			must(r.t, os.Chown(filepath.Join(dir, name), 0, int(*pod.Spec.SecurityContext.FSGroup)))
		}
	}
}
