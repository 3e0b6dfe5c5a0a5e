# An install needs either `database` and `encryption`, or `trial.enabled=true`.
# Secrets are never values: each `existingSecret` names a Secret in the release's namespace.

image:
  # Build it from the Dockerfile, and push it where the cluster can pull.
  # The smaller image of `docker build --target server` works too, except for a trial.
  repository: lopper
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
nameOverride: ""
fullnameOverride: ""

# Replicas share the tables and take over from one another. A trial always has one.
replicaCount: 2

# Local mode on a volume: an embedded PostgreSQL and the BigQuery sandbox. Not for production.
# It needs the default image; the one built with `--target server` has no local mode.
trial:
  enabled: false
  # Example tables with live traffic.
  demo: true
  size: 10Gi
  # Empty means the cluster's default.
  storageClass: ""

# The PostgreSQL database that holds Lopper's settings, inbox and history.
database:
  # For example jdbc:postgresql://postgres:5432/lopper?sslmode=require
  url: ""
  existingSecret: ""
  usernameKey: username
  passwordKey: password

# Encrypts stored passwords and keys. Make one with `openssl rand -base64 32`.
encryption:
  existingSecret: ""
  key: key
  # Earlier keys, separated by commas. The Secret needs this entry only during a rotation.
  oldKeysKey: old-keys

# The user `admin`. Without a Secret, the first pod generates a password and logs it once.
admin:
  existingSecret: ""
  passwordKey: password
  # An admin API token for automation. The Secret need not have this entry.
  tokenKey: token

# Single sign-on; off while issuerUri is empty. Its redirect URI is BASE_URL/login/oauth2/code/sso.
oidc:
  issuerUri: ""
  clientId: ""
  existingSecret: ""
  clientSecretKey: client-secret
  scopes: [openid, profile, email]
  # The claim whose values decide a user's role; dots descend into it.
  rolesClaim: groups
  admins: []
  editors: []
  viewers: []
  # The role of a user with none of those values. Empty denies them access.
  defaultRole: ""
  # The provider's name on the login page.
  label: ""

# Where Lopper posts its incidents. Such a URL usually holds a secret.
webhook:
  existingSecret: ""
  urlKey: url

# The address that users reach Lopper at, for links. Empty means that of the first ingress host.
baseUrl: ""

# Destinations, sources and tables, in the format that Lopper exports; applied at each start.
# Write a secret as ${NAME}, and set NAME in extraEnv.
configuration: {}

# JSON in the ecs, logstash or gelf layout, or text.
logFormat: ecs

# The rest of the memory is for the JVM itself, compression buffers and, in a trial, the databases.
jvmOptions:
  - -XX:MaxRAMPercentage=60
  - -XX:+ExitOnOutOfMemoryError

resources:
  requests:
    cpu: 500m
    memory: 2Gi
  limits:
    memory: 2Gi

containerPorts:
  http: 8080
  # Serves metrics without a token. Only the cluster-internal metrics Service exposes it.
  management: 8081

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  annotations: {}
  hosts: []
  # Serves the hosts over TLS with the certificate in this Secret.
  tlsSecret: ""

serviceAccount:
  create: true
  name: ""
  # For Workload Identity: iam.gke.io/gcp-service-account: lopper@PROJECT.iam.gserviceaccount.com
  annotations: {}

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # Peers that may reach the UI and the API. Empty means the pods of this namespace.
  httpFrom: []
  # Peers that may read metrics. Empty means the pods of this namespace.
  metricsFrom: []
  # Egress rules; DNS is added. Empty leaves egress open.
  egress: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  relabelings: []
prometheusRule:
  enabled: false
  labels: {}
  # Keep it well above the longest flush interval.
  staleSeconds: 1800
  inboxFillRatio: 0.8
  retainedWalBytes: 10000000000
  lagBytes: 1000000000
  lagMessages: 1000000

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]

terminationGracePeriodSeconds: 60
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
# Empty prefers a separate node for each replica.
affinity: {}
topologySpreadConstraints: []

extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []
# For example the Cloud SQL Auth Proxy, as a sidecar with `restartPolicy: Always`.
extraInitContainers: []
