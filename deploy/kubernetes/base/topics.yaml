# Creates the missing topics and checks the others. A job cannot be changed, so it removes itself.
apiVersion: batch/v1
kind: Job
metadata:
  name: pincite-topics
  labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: topics}
spec:
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: topics}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: topics
          image: pincite
          args: [topics]
          env:
            - {name: PINCITE_CONFIG, value: /etc/pincite/settings/pincite.toml}
          envFrom:
            - secretRef: {name: pincite-topics, optional: true}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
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
