apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - citedesk.yaml
  - chroma.yaml
images:
  - name: citedesk
    newName: registry.example/citedesk
    newTag: 0.1.0
