# Sets the node condition CudaUnhealthy. The nodes have graphbench's archive in /opt/graphbench.
apiVersion: v1
kind: ConfigMap
metadata:
  name: graphbench-check
  namespace: kube-system
data:
  cuda.json: |
    {
      "plugin": "custom",
      "source": "graphbench",
      "pluginConfig": {"invoke_interval": "2m", "timeout": "5s", "max_output_length": 80, "concurrency": 1},
      "conditions": [{"type": "CudaUnhealthy", "reason": "CudaStarts", "message": "CUDA starts"}],
      "rules": [
        {
          "type": "permanent",
          "condition": "CudaUnhealthy",
          "reason": "CudaStartFails",
          "path": "/opt/graphbench/bin/graphbench",
          "args": ["doctor", "--quick", "--format=npd"],
          "timeout": "5s"
        }
      ]
    }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: graphbench-check
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: graphbench-check
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:node-problem-detector
subjects:
  - kind: ServiceAccount
    name: graphbench-check
    namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: graphbench-check
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: graphbench-check
  template:
    metadata:
      labels:
        app: graphbench-check
    spec:
      serviceAccountName: graphbench-check
      # It sees every GPU through this runtime, and reserves none.
      runtimeClassName: nvidia
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - operator: Exists
      containers:
        - name: node-problem-detector
          image: node-problem-detector # Put your registry's image and version here.
          command:
            - /node-problem-detector
            - --logtostderr
            - --config.custom-plugin-monitor=/config/cuda.json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NVIDIA_VISIBLE_DEVICES
              value: all
            - name: NVIDIA_DRIVER_CAPABILITIES
              value: compute,utility
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
          volumeMounts:
            - name: config
              mountPath: /config
              readOnly: true
            - name: graphbench
              mountPath: /opt/graphbench
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: graphbench-check
        - name: graphbench
          hostPath:
            path: /opt/graphbench
            type: Directory
