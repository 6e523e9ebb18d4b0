apiVersion: apps/v1
kind: Deployment
metadata:
  name: pincite-audit
  labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: audit
          image: pincite-audit
          args: [audit, --metrics-host, 0.0.0.0, --metrics-port, "9466"]
          env:
            - {name: PINCITE_CONFIG, value: /etc/pincite/settings/pincite.toml}
          envFrom:
            - secretRef: {name: pincite-audit, optional: true}
          ports:
            - {name: http, containerPort: 9466}
          # A new pod downloads and converts the reader's model.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 240}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/pincite/settings, readOnly: true}
            - {name: tls, mountPath: /etc/pincite/tls, readOnly: true}
            - {name: home, mountPath: /var/lib/pincite}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: pincite-settings}}
        - {name: tls, secret: {secretName: pincite-kafka-tls, optional: true}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pincite-audit
  labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
