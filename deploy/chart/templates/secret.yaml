{{- $data := dict }}
{{- range $name := list "smtpPassword" "signingKey" "maskKey" }}
{{- with (get $.Values $name).value }}{{ $_ := set $data $name (b64enc .) }}{{ end }}
{{- end }}
{{- if $data -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "driftaudit.metadata" . | nindent 2 }}
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
