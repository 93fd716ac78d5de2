# Run a study on a Ray cluster that KubeRay (1.6 or later) makes for it and then removes.
#
# It needs an image with clismo-exp installed, a volume claim `clismo-results`, and the inputs:
#
#     kubectl create configmap clismo-study --from-file=study.csm
#     kubectl apply -f cluster/deploy/kuberay-job.yaml
#
# If the head is lost, the job is tried again and resumes from the volume.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: clismo
spec:
  entrypoint: >-
    sh -c 'if [ -e /results/study/manifest.json ];
    then exec clismo-exp resume /results/study --address auto --workers 64;
    else exec clismo-exp submit /study/study.csm --out /results/study --address auto --workers 64;
    fi'
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token  # KubeRay makes the secret and gives it to every pod
    enableInTreeAutoscaling: true  # --workers asks the autoscaler for that many CPUs
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head is left to the driver
        disable-usage-stats: "true"
      template:
        spec:
          containers:
            - name: head
              image: &image registry.example/clismo-exp:0.3.0
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
              volumeMounts:
                - {name: study, mountPath: /study, readOnly: true}
                - {name: results, mountPath: /results}
          volumes:
            - name: study
              configMap: {name: clismo-study}
            - name: results
              persistentVolumeClaim: {claimName: clismo-results}
    workerGroupSpecs:
      # Workers mount nothing: the compiled model and its data reach them through Ray.
      - groupName: workers
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                resources:
                  requests: {cpu: "8", memory: 8Gi}
                  limits: {cpu: "8", memory: 8Gi}
