{{- $data := dict }}
{{- range $name := include "driftaudit.secretValues" . | fromYaml }}
{{- with (get $.Values $name | default dict).value }}{{ $_ := set $data $name (b64enc .) }}{{ end }}
{{- end }}
{{- if $data -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
