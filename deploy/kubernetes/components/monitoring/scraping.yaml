apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: pincite
  labels: {app.kubernetes.io/name: pincite}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pincite}
  podMetricsEndpoints:
    - port: http
      interval: 15s
      honorLabels: true
      relabelings:
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: pincite-$1
