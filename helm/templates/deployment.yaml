apiVersion: apps/v1
kind: Deployment
{{ include "lopper.metadata" (dict "root" .) }}
spec:
  {{- if .Values.trial.enabled }}
  # Only one process may use the volume.
  replicas: 1
  strategy:
    type: Recreate
  {{- else }}
  replicas: {{ .Values.replicaCount }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  {{- end }}
  selector:
    matchLabels:
      {{- include "lopper.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "lopper.selectorLabels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/configuration: {{ toYaml .Values.configuration | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "lopper.podSettings" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "lopper.selectorLabels" . | nindent 20 }}
        {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.extraInitContainers }}
      initContainers:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: lopper
          image: {{ include "lopper.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [java]
          args:
            - -Djava.io.tmpdir=/tmp
            {{- range .Values.jvmOptions }}
            - {{ quote . }}
            {{- end }}
            - -jar
            - /app/lopper.jar
          env:
            {{- include "lopper.environment" . | trim | nindent 12 }}
          {{- with .Values.extraEnvFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.containerPorts.http }}
            - name: management
              containerPort: {{ .Values.containerPorts.management }}
          # Ten minutes, for migrations and a trial's first demo data.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 200
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests keep arriving until every node knows that the pod is stopping.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.trial.enabled }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- if .Values.configuration }}
            - {name: configuration, mountPath: /etc/lopper, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- if .Values.trial.enabled }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ include "lopper.fullname" . }}
        {{- end }}
        {{- if .Values.configuration }}
        - name: configuration
          configMap:
            name: {{ include "lopper.fullname" . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
