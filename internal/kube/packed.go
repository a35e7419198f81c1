package kube

import (
	"strconv"
	"sync"

	"github.com/klauspost/compress/s2"
)

// An object is too short to compress well by itself, but much of it is the same words as any other. These texts only
// prime the compressor. What it makes is never stored, so they may change.
const (
	usualSpec = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"argocd.argoproj.io/tracking-id":""},"labels":{` +
		`"app.kubernetes.io/component":"","app.kubernetes.io/instance":"","app.kubernetes.io/managed-by":"Helm","app.kubernetes.io/name":"",` +
		`"app.kubernetes.io/version":"","helm.sh/chart":""},"name":"","namespace":""},"spec":{"progressDeadlineSeconds":600,"replicas":1,` +
		`"revisionHistoryLimit":10,"selector":{"matchLabels":{"app":""}},"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},` +
		`"type":"RollingUpdate"},"template":{"metadata":{"labels":{"app":""}},"spec":{"containers":[{"env":[{"name":"","value":""},{"name":"",` +
		`"valueFrom":{"secretKeyRef":{"key":""}}}],"envFrom":[{"configMapRef":{"name":""}},{"secretRef":{"name":""}}],"image":"",` +
		`"imagePullPolicy":"IfNotPresent","livenessProbe":{},"name":"","ports":[{"containerPort":8080,"name":"http","protocol":"TCP"}],` +
		`"readinessProbe":{"failureThreshold":3,"httpGet":{"path":"/","port":"http","scheme":"HTTP"},"periodSeconds":10,"successThreshold":1,` +
		`"timeoutSeconds":1},"resources":{"limits":{"memory":""},"requests":{"cpu":"","memory":""}},"terminationMessagePath":"/dev/termination-log",` +
		`"terminationMessagePolicy":"File","volumeMounts":[{"mountPath":"/"}]}],"dnsPolicy":"ClusterFirst","restartPolicy":"Always",` +
		`"schedulerName":"default-scheduler","securityContext":{},"serviceAccount":"","serviceAccountName":"","terminationGracePeriodSeconds":30}}}}` +
		`{"apiVersion":"v1","kind":"Service","spec":{"clusterIP":"10.","clusterIPs":["10."],"internalTrafficPolicy":"Cluster","ipFamilies":["IPv4"],` +
		`"ipFamilyPolicy":"SingleStack","ports":[{"name":"http","port":80,"protocol":"TCP","targetPort":"http"}],"selector":{"app":""},` +
		`"sessionAffinity":"None","type":"ClusterIP"},"status":{"loadBalancer":{}}}{"apiVersion":"v1","data":{},"kind":"ConfigMap","metadata":{"name":""}}` +
		`{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"RoleBinding","roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"Role"},` +
		`"subjects":[{"kind":"ServiceAccount"}],"rules":[{"apiGroups":[""],"resources":[""],"verbs":["get"]}]}{"apiVersion":"networking.k8s.io/v1"}`
	usualMetadata = `"metadata":{"annotations":{"argocd.argoproj.io/tracking-id":"","kubectl.kubernetes.io/last-applied-configuration":"\n"},` +
		`"creationTimestamp":"20","generation":1,"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{` +
		`"f:annotations":{".":{},"f:argocd.argoproj.io/tracking-id":{},"f:kubectl.kubernetes.io/last-applied-configuration":{}},"f:labels":{".":{}}},` +
		`"f:spec":{"f:progressDeadlineSeconds":{},"f:replicas":{},"f:revisionHistoryLimit":{},"f:selector":{},"f:strategy":{"f:rollingUpdate":{".":{},` +
		`"f:maxSurge":{},"f:maxUnavailable":{}},"f:type":{}},"f:template":{"f:metadata":{"f:labels":{}},"f:spec":{"f:containers":{"k:{\"name\":\"\"}":{` +
		`".":{},"f:env":{".":{},"k:{\"name\":\"\"}":{".":{},"f:name":{},"f:value":{}}},"f:image":{},"f:imagePullPolicy":{},"f:name":{},"f:ports":{".":{},` +
		`"k:{\"containerPort\":8080,\"protocol\":\"TCP\"}":{".":{},"f:containerPort":{},"f:name":{},"f:protocol":{}}},"f:readinessProbe":{".":{},` +
		`"f:failureThreshold":{},"f:httpGet":{".":{},"f:path":{},"f:port":{},"f:scheme":{}},"f:periodSeconds":{},"f:successThreshold":{},` +
		`"f:timeoutSeconds":{}},"f:resources":{".":{},"f:limits":{},"f:requests":{".":{},"f:cpu":{},"f:memory":{}}},"f:terminationMessagePath":{},` +
		`"f:terminationMessagePolicy":{}}},"f:dnsPolicy":{},"f:restartPolicy":{},"f:schedulerName":{},"f:securityContext":{},"f:serviceAccount":{},` +
		`"f:serviceAccountName":{},"f:terminationGracePeriodSeconds":{}}}}},"manager":"argocd-controller","operation":"Update","time":"20"},` +
		`{"manager":"kube-controller-manager","subresource":"status"}],"name":"","namespace":"","resourceVersion":"","uid":""},"spec":{},"status":{` +
		`"availableReplicas":1,"conditions":[{"lastTransitionTime":"20","lastUpdateTime":"20","message":"","reason":"","status":"True"}],"observedGeneration":1}`
)

var dictionary = sync.OnceValue(func() *s2.Dict {
	// Last-applied has the spec once more, quoted.
	return s2.MakeDict([]byte(strconv.Quote(usualSpec)+usualSpec+usualMetadata), nil)
})

// scratch is enough room to pack or unpack the usual object in.
type scratch struct{ packed, encoded [32 << 10]byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) pack(uid string, labels, annotations Pairs, encoded []byte) Texts {
	return TextsOf(uid, string(labels), string(annotations), string(dictionary().Encode(s.packed[:], encoded)))
}

// JSON gives the object as it was encoded.
func (o *Object) JSON() []byte {
	room, _ := scratches.Get().(*scratch)
	defer scratches.Put(room)
	return room.unpack(o, nil)
}

func (s *scratch) unpack(o *Object, into []byte) []byte {
	encoded, _ := dictionary().Decode(into, append(s.packed[:0], o.bulk.at(jsonInBulk)...)) // pack made it.
	return encoded
}
