stores:
  s3: &s3 {provider: s3, providerSettings: {s3: {region: eu-west-1, bucket: vault, accessKey: id, secretKey: key}}}
  role: &role {provider: s3, providerSettings: {s3: {region: eu-west-1, bucket: vault, inheritFromIAMRole: true}}}
  azure: &azure {provider: azure, providerSettings: {azure: {storageAccount: acme, containerName: vault, storageKey: key}}}
  google: &google {provider: google, providerSettings: {google: {bucket: vault, applicationCredentials: "{}"}}}
  bare-s3: &bare-s3 {provider: s3, providerSettings: {s3: {region: eu-west-1, bucket: vault}}}
  bare-azure: &bare-azure {provider: azure, providerSettings: {azure: {storageAccount: acme, containerName: vault}}}
  bare-google: &bare-google {provider: google, providerSettings: {google: {bucket: vault}}}
  either: &either
    provider: s3
    providerSettings: {s3: {region: eu-west-1, bucket: vault, inheritFromIAMRole: true}, google: {bucket: vault, gkeEnvironment: true}}
  ca: &ca {create: true, name: bundle, key: ca.crt, value: Y2E=}
  connection: &connection {host: old, user: postgres, database: postgres, sslMode: require}
  password: &password {connectionParameters: *connection, auth: password, authDetails: {password: word}}
  key: &key {name: own, key: part}

bases:
  - version: {postgresql: "17"}
    patroni: {ttl: 200}
    cluster:
      walStorage: {enabled: true}
      roles: [{name: reader}]
      initdb:
        secret: {name: own}
        postInitSQLRefs: &refs {secretRefs: [*key], configMapRefs: [*key]}
        postInitTemplateSQLRefs: *refs
        postInitApplicationSQLRefs: *refs
      postgresql: {synchronous: {method: any, number: 1}}
      certificates: {serverCASecret: ca, serverTLSSecret: tls, clientCASecret: ca, replicationTLSSecret: client}
      imagePullSecrets: [{name: registry}]
      services: {additional: [{selectorType: rw, serviceTemplate: {metadata: {name: outside}}}]}
      serviceAccountTemplate: {metadata: {labels: {team: data}}}
      monitoring:
        enabled: true
        podMonitor: {relabelings: [&relabel {targetLabel: a, sourceLabels: [b]}], metricRelabelings: [*relabel]}
      console: {enabled: true}
    backups:
      objectStorage: {<<: *s3, endpointCA: *ca}
      scheduledBackups: [{name: nightly, schedule: "0 0 0 * * *"}]
    poolers: [{name: rw, monitoring: {enabled: true, podMonitor: {enabled: true}}}]
    databases: [{name: shop, owner: app, template: template0, schemas: [{name: tools}], extensions: [{name: cube}]}]
    overrides: [{kind: Service, patch: {metadata: {labels: {a: b}}}}]
  - cluster: {initdb: {localeProvider: icu, icuLocale: de}, certificates: {serverAltDNSNames: [db.example.com]}}
    databases: [{name: shop, owner: app, template: template0, localeProvider: icu, icuLocale: de}]
  - version: {postgresql: "17"}
    cluster: {initdb: {localeProvider: builtin, builtinLocale: C}}
    databases: [{name: shop, owner: app, template: template0, localeProvider: builtin, builtinLocale: C}]
  - mode: recovery
    backups: {objectStorage: *azure}
    recovery:
      method: objectStorage
      pitrTarget: {backupID: first, time: "2027-01-01T00:00:00Z"}
      methodSettings: {objectStorage: {<<: *s3, clusterName: old, endpointCA: *ca}}
  - mode: recovery
    backups: {objectStorage: *google}
    recovery: {method: objectStorage, pitrTarget: {backupID: first}, methodSettings: {objectStorage: {<<: *azure, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *role}
    recovery: {method: objectStorage, methodSettings: {objectStorage: {<<: *google, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *bare-s3, existingSecret: &own {name: own}}
    recovery: {method: objectStorage, existingSecret: *own, methodSettings: {objectStorage: {<<: *bare-s3, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *bare-azure, existingSecret: &keyed {name: own, keys: {storageKey: part}}}
    recovery: {method: objectStorage, existingSecret: *keyed, methodSettings: {objectStorage: {<<: *bare-azure, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *bare-google, existingSecret: *own}
    recovery: {method: objectStorage, existingSecret: *own, methodSettings: {objectStorage: {<<: *bare-google, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *bare-azure, existingSecret: &signed {name: own, keys: {storageSasToken: part}}}
    recovery: {method: objectStorage, existingSecret: *signed, methodSettings: {objectStorage: {<<: *bare-azure, clusterName: old}}}
  - mode: recovery
    backups: {objectStorage: *either}
    recovery: {method: objectStorage, methodSettings: {objectStorage: {<<: *either, clusterName: old}}}
  - mode: recovery
    recovery: {method: volumeSnapshot, methodSettings: {volumeSnapshot: {storageSnapshotName: nightly}}}
  - mode: recovery
    recovery:
      method: pgBasebackup
      methodSettings: {pgBasebackup: {connectionParameters: *connection, auth: tls, authDetails: {tls: {key: k, crt: c, ca: a}}}}
  - mode: recovery
    recovery:
      method: pgBasebackup
      methodSettings:
        pgBasebackup: {connectionParameters: *connection, secretRefs: {password: *key, sslKey: *key, sslCert: *key, sslRootCert: *key}}
  - mode: recovery
    recovery: {method: pgBasebackup, existingSecret: *own, methodSettings: {pgBasebackup: {connectionParameters: *connection, auth: tls}}}
  - mode: recovery
    recovery: {method: pgBasebackup, existingSecret: *own, methodSettings: {pgBasebackup: {connectionParameters: *connection}}}
  - mode: import
    recovery: &streamed {method: pgBasebackup, methodSettings: {pgBasebackup: *password}}
    import: {type: microservice, typeSettings: {microservice: {database: shop}, monolith: {databases: [shop]}}}
  - mode: import
    recovery: *streamed
    import: {type: monolith, typeSettings: {monolith: {databases: [shop]}}}
  - mode: replica
    recovery: *streamed
    replica: {topology: standalone}
  - cluster: {imageName: "example.com/patroni:17"}

samples:
  version.postgresql: "18"
  operatorVersion: "1.29"
  schedule: "0 0 1 * * *"
  retentionPolicy: 7d
  minApplyDelay: 1h
  time: "2027-01-02T00:00:00Z"
  validUntil: "2030-01-01T00:00:00Z"
  lsn: 0/3000000
  xid: "770"
  timeline: "2"
  path: /sample
  endpointURL: https://store.example.com
  destinationPath: s3://sample/
  encoding: LATIN1
  builtinLocale: C.UTF-8
  localeProvider: libc
  imageName: example.com/patroni:17
  excludeRules: [CNPGClusterOffline]
  parameters: {max_db_connections: "9"}
  cluster.postgresql.parameters: {work_mem: 9MB}
  pg_hba: [host all all 10.0.0.0/8 md5]
  pg_ident: [map system database]
  disabledDefaultServices: [ro]
  slots: {orders: {type: physical}}
  resources: &resources {requests: {memory: 3Gi}}
  sidecarResources: *resources
  env: [{name: TZ, value: UTC}]
  pvcTemplate: {accessModes: [ReadWriteOncePod]}
  successThreshold: 1
  nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
  tolerations: [{operator: Exists}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
  seccompProfile: {type: Unconfined}
  value: c2FtcGxl
  extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}]
  overrides[].kind: Role
  overrides[].name: db-cluster-rw
  overrides[].patch: {metadata: {labels: {a: c}}}
  replicas: 0
