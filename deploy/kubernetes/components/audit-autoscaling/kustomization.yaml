# Needs KEDA, and the monitoring component for the lag.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scaling.yaml]
patches:
  # Otherwise each apply would undo the scaling.
  - target: {kind: Deployment, name: pincite-audit}
    patch: |
      - {op: remove, path: /spec/replicas}
