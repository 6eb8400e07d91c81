apiVersion: v1
kind: ServiceAccount
metadata: { name: reports, namespace: shop }
---
apiVersion: batch/v1
kind: Job
metadata: { name: reports, namespace: shop }
spec:
  template:
    spec:
      serviceAccountName: reports
      restartPolicy: Never
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: upload
          image: registry.example.com/upload:2.1.0
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
