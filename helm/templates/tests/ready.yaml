# Calls the readiness probe through the Service, which also checks the database.
apiVersion: v1
kind: Pod
{{ include "lopper.metadata" (dict "root" . "suffix" "test" "annotations" (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation")) }}
spec:
  {{- include "lopper.podSettings" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: ready
      image: {{ include "lopper.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      env:
        - {name: HOST, value: {{ include "lopper.fullname" . | quote }}}
        - {name: PORT, value: {{ .Values.service.port | quote }}}
      command:
        - bash
        - -ec
        - |
          exec 3<>"/dev/tcp/$HOST/$PORT"
          printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3
          read -r -t 60 _ status _ <&3
          echo "Readiness answered $status"
          [ "$status" = 200 ]
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 32Mi}
