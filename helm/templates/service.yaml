apiVersion: v1
kind: Service
{{ include "lopper.metadata" (dict "root" . "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "lopper.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
---
# A separate Service, so that a load balancer never exposes metrics.
apiVersion: v1
kind: Service
{{ include "lopper.metadata" (dict "root" . "suffix" "metrics" "labels" (dict "app.kubernetes.io/component" "metrics")) }}
spec:
  clusterIP: None
  selector:
    {{- include "lopper.selectorLabels" . | nindent 4 }}
  ports:
    - name: management
      port: {{ .Values.containerPorts.management }}
      targetPort: management
