package testargocd

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/driftaudit/driftaudit/internal/testcluster"
)

// ServerURL is argocd-server's. It speaks plain HTTP, and wants a token.
const ServerURL = "http://127.0.0.1:8080"

const (
	redisAddress      = "127.0.0.1:6379"
	repoServerAddress = "127.0.0.1:8081"
	// The controller serves its metrics once it is about to work.
	controllerAddress = "127.0.0.1:8082"
)

// parameterVariables turns keys of argocd-cmd-params-cm into variables, as a pod's spec does.
var parameterVariables = map[string]string{
	"application.namespaces":      "ARGOCD_APPLICATION_NAMESPACES",
	"controller.diff.server.side": "ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF",
}

func (a *ArgoCD) program(name string) string { return filepath.Join(a.assets, "bin", name) }

func (a *ArgoCD) environment() []string {
	home, err := os.MkdirTemp(a.dir, "")
	a.must(err)
	// From 3.6 the repo-server asks a script in its image for each commit's signature. No commit here has one.
	script := a.write("scripts/git-verify-wrapper.sh", "#!/bin/sh\n")
	a.must(os.Chmod(script, 0o700))
	path := strings.Join([]string{a.program(""), os.Getenv("PATH"), filepath.Dir(script)}, string(filepath.ListSeparator))
	env := []string{
		"PATH=" + path, "HOME=" + home, "TMPDIR=" + home,
		"ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "REDIS_SERVER=" + redisAddress,
		"ARGOCD_TLS_DATA_PATH=" + home, "ARGOCD_SSH_DATA_PATH=" + home, "ARGOCD_GNUPGHOME=" + home,
		"ARGOCD_ASK_PASS_SOCK=" + filepath.Join(home, "ask-pass.sock"), "ARGOCD_PLUGINSOCKFILEPATH=" + a.dir,
		// The rest takes out waiting.
		"ARGOCD_K8S_CLIENT_QPS=2000", "ARGOCD_K8S_CLIENT_BURST=4000", "ARGOCD_SYNC_WAVE_DELAY=0", "ARGOCD_ENABLE_K8S_EVENT=none",
		"ARGOCD_CLUSTER_CACHE_BATCH_EVENTS_PROCESSING=false", "ARGOCD_REPO_ERROR_GRACE_PERIOD_SECONDS=0", "GOGC=400",
	}
	for key, variable := range parameterVariables {
		if value, set := a.options.Parameters[key]; set {
			env = append(env, variable+"="+value)
		}
	}
	return append(env, a.options.Env...)
}

func (a *ArgoCD) startParts() {
	a.t.Helper()
	a.stops = append(a.stops, a.start("redis", exec.Command(a.program("redis-server"), "--bind", "127.0.0.1", "--save", "")))
	a.startPart("argocd-repo-server", "", "--address=127.0.0.1", "--metrics-address=127.0.0.1")
	if a.options.Plugin != "" {
		a.startPart("argocd-cmp-server", "", "--config-dir-path="+filepath.Dir(a.write("plugin/plugin.yaml", a.options.Plugin)))
		a.eventually("the plugin's socket", func() bool {
			sockets, _ := filepath.Glob(filepath.Join(a.dir, "*.sock"))
			return slices.ContainsFunc(sockets, func(socket string) bool { return answers("unix", socket) })
		})
	}
	addresses := []string{redisAddress, repoServerAddress, controllerAddress}
	const controller, server, sets = "argocd-application-controller", "argocd-server", "argocd-applicationset-controller"
	a.startPart(controller, a.kubeconfigFor(controller), "--repo-server="+repoServerAddress, "--status-processors=20", "--operation-processors=20")
	if a.options.Server {
		a.startPart(server, a.kubeconfigFor(server), "--repo-server="+repoServerAddress, "--address=127.0.0.1", "--insecure")
		addresses = append(addresses, strings.TrimPrefix(ServerURL, "http://"))
	}
	if a.options.ApplicationSets {
		a.startPart(sets, a.kubeconfigFor(sets), "--argocd-repo-server="+repoServerAddress,
			"--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:7000")
	}
	for _, address := range addresses {
		a.eventually(address, func() bool { return answers("tcp", address) })
	}
}

func answers(network, address string) bool {
	connection, err := net.Dial(network, address)
	return err == nil && connection.Close() == nil
}

func (a *ArgoCD) eventually(what string, done func() bool) {
	a.t.Helper()
	if err := wait.PollUntilContextTimeout(a.ctx, 20*time.Millisecond, patience, true, func(context.Context) (bool, error) { return done(), nil }); err != nil {
		a.must(fmt.Errorf("waiting for %s: %w", what, err))
	}
}

// startPart runs the one program of Argo CD, which goes by the name that it is called by.
func (a *ArgoCD) startPart(name, kubeconfig string, args ...string) {
	a.t.Helper()
	command := exec.Command(a.program("argocd"), append(args, "--loglevel=warn")...)
	command.Args[0], command.Env = name, append(a.environment(), "KUBECONFIG="+kubeconfig)
	a.stops = append(a.stops, a.start(name, command))
}

func (a *ArgoCD) startControllerManager() {
	a.t.Helper()
	const name = "kube-controller-manager"
	user, err := a.Cluster.As("system:" + name)
	a.must(err)
	kubeconfig := filepath.Join(a.dir, name+".kubeconfig")
	a.must(testcluster.WriteKubeconfig(kubeconfig, user.Config, nil))
	a.start(name, exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name), "--kubeconfig="+kubeconfig,
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000",
		"--flex-volume-plugin-dir="+filepath.Join(a.dir, "volume-plugins"),
		// An account for each controller is slow to set up, and shows only in an audit log.
		"--use-service-account-credentials="+strconv.FormatBool(a.options.AuditPolicy != "")))
}

// start runs a server, and gives the function that stops it. If it ends by itself, whatever waits is told.
func (a *ArgoCD) start(name string, command *exec.Cmd) func() {
	a.t.Helper()
	log, err := os.Create(filepath.Join(a.dir, name+".log"))
	a.must(err)
	defer log.Close()
	command.Dir, command.Stdout, command.Stderr = a.dir, log, log
	a.must(command.Start())
	stopping, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		err := command.Wait()
		select {
		case <-stopping:
		default:
			a.cancel(fmt.Errorf("%s ended: %w", name, err))
		}
	}()
	return func() {
		close(stopping)
		_ = command.Process.Kill()
		<-ended
	}
}

func (a *ArgoCD) showLogs() {
	if !a.t.Failed() {
		return
	}
	const tail = 1500
	logs, _ := filepath.Glob(filepath.Join(a.dir, "argocd-*.log"))
	for _, name := range logs {
		if text, _ := os.ReadFile(name); len(text) > 0 {
			a.t.Logf("the end of %s:\n%s", filepath.Base(name), text[max(0, len(text)-tail):])
		}
	}
}
