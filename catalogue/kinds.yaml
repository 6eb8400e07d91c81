# Which resource types make up each kind of component. docs/components.md explains the keys and how to choose.
# Letter case is ignored. A part may end in `*`: a full name wins over that, and a longer prefix over a shorter.
# `awscc_` types are looked up as their CloudFormation types, and `kubernetes_` types as their Kubernetes kinds.

# Storage

bucket:
  owners: [aws_s3_bucket, AWS::S3::Bucket, google_storage_bucket, azurerm_storage_container,
    azurerm_storage_data_lake_gen2_filesystem, Microsoft.Storage/storageAccounts/blobServices/containers]
  parts: [aws_s3_bucket_*, AWS::S3::BucketPolicy, google_storage_bucket_iam_*, google_storage_bucket_acl,
    google_storage_bucket_access_control, google_storage_default_object_*, google_storage_notification,
    azurerm_storage_container_immutability_policy, Microsoft.Storage/storageAccounts/blobServices/containers/*]
object:
  owners: [aws_s3_object, aws_s3_bucket_object, aws_s3_object_copy, google_storage_bucket_object, azurerm_storage_blob]
  parts: [google_storage_object_acl, google_storage_object_access_control]
storage-account:
  owners: [azurerm_storage_account, Microsoft.Storage/storageAccounts]
  parts: [azurerm_storage_account_*, azurerm_storage_management_policy, azurerm_storage_encryption_scope,
    azurerm_storage_blob_inventory_policy, Microsoft.Storage/storageAccounts/*]
volume:
  owners: [aws_ebs_volume, AWS::EC2::Volume, azurerm_managed_disk, Microsoft.Compute/disks, google_compute_disk,
    google_compute_region_disk]
  parts: [aws_volume_attachment, AWS::EC2::VolumeAttachment, azurerm_virtual_machine_data_disk_attachment,
    google_compute_attached_disk, google_compute_disk_*, google_compute_region_disk_*]
file-system:
  owners: [aws_efs_file_system, AWS::EFS::FileSystem, azurerm_storage_share,
    Microsoft.Storage/storageAccounts/fileServices/shares, google_filestore_instance]
  parts: [aws_efs_*, AWS::EFS::MountTarget, AWS::EFS::AccessPoint, azurerm_storage_share_*]
archive:
  owners: [aws_glacier_vault]
  parts: [aws_glacier_vault_lock]
backup-vault:
  owners: [aws_backup_vault, AWS::Backup::BackupVault, azurerm_recovery_services_vault, Microsoft.RecoveryServices/vaults]
  parts: [aws_backup_vault_*, azurerm_backup_policy_*, Microsoft.RecoveryServices/vaults/*]
backup-plan:
  owners: [aws_backup_plan, AWS::Backup::BackupPlan]
  parts: [aws_backup_selection, AWS::Backup::BackupSelection]
registry:
  owners: [aws_ecr_repository, AWS::ECR::Repository, azurerm_container_registry, Microsoft.ContainerRegistry/registries,
    google_artifact_registry_repository]
  parts: [aws_ecr_repository_policy, aws_ecr_lifecycle_policy, azurerm_container_registry_*,
    Microsoft.ContainerRegistry/registries/*, google_artifact_registry_repository_iam_*]

# Databases

database:
  owners: [aws_db_instance, aws_rds_cluster, AWS::RDS::DBCluster, google_sql_database_instance,
    azurerm_mssql_server, azurerm_sql_server, azurerm_mssql_managed_instance, azurerm_sql_managed_instance,
    azurerm_mysql_server, azurerm_mysql_flexible_server, azurerm_mariadb_server,
    azurerm_postgresql_server, azurerm_postgresql_flexible_server,
    Microsoft.Sql/servers, Microsoft.Sql/managedInstances, Microsoft.DBforMariaDB/servers,
    Microsoft.DBforMySQL/servers, Microsoft.DBforMySQL/flexibleServers,
    Microsoft.DBforPostgreSQL/servers, Microsoft.DBforPostgreSQL/flexibleServers]
  attachables: [AWS::RDS::DBInstance]
  parts: [aws_rds_cluster_instance, aws_rds_cluster_endpoint, aws_rds_cluster_parameter_group,
    aws_rds_cluster_role_association, aws_rds_cluster_activity_stream, aws_rds_global_cluster, aws_db_subnet_group,
    aws_db_parameter_group, aws_db_option_group, aws_db_instance_*,
    AWS::RDS::DBSubnetGroup, AWS::RDS::DBParameterGroup, AWS::RDS::DBClusterParameterGroup, AWS::RDS::OptionGroup,
    AWS::RDS::GlobalCluster, google_sql_database, google_sql_user, google_sql_ssl_cert,
    azurerm_mssql_*, azurerm_sql_*, azurerm_mysql_*, azurerm_mariadb_*, azurerm_postgresql_*,
    Microsoft.Sql/servers/*, Microsoft.Sql/managedInstances/*, Microsoft.DBforMariaDB/servers/*,
    Microsoft.DBforMySQL/servers/*, Microsoft.DBforMySQL/flexibleServers/*,
    Microsoft.DBforPostgreSQL/servers/*, Microsoft.DBforPostgreSQL/flexibleServers/*]
database-proxy:
  owners: [aws_db_proxy, AWS::RDS::DBProxy]
  parts: [aws_db_proxy_*, AWS::RDS::DBProxyEndpoint, AWS::RDS::DBProxyTargetGroup]
table:
  owners: [aws_dynamodb_table, AWS::DynamoDB::Table, AWS::DynamoDB::GlobalTable, AWS::Serverless::SimpleTable,
    google_bigtable_instance]
  parts: [aws_dynamodb_*, google_bigtable_*]
document-database:
  owners: [aws_docdb_cluster, aws_docdbelastic_cluster, AWS::DocDB::DBCluster, AWS::DocDBElastic::Cluster,
    azurerm_cosmosdb_account, Microsoft.DocumentDB/databaseAccounts, google_firestore_database]
  parts: [aws_docdb_cluster_instance, aws_docdb_cluster_parameter_group, aws_docdb_subnet_group,
    AWS::DocDB::DBInstance, AWS::DocDB::DBClusterParameterGroup, AWS::DocDB::DBSubnetGroup,
    azurerm_cosmosdb_sql_*, azurerm_cosmosdb_mongo_*, azurerm_cosmosdb_gremlin_*, azurerm_cosmosdb_table,
    Microsoft.DocumentDB/databaseAccounts/*, google_firestore_*]
graph-database:
  owners: [aws_neptune_cluster, AWS::Neptune::DBCluster]
  parts: [aws_neptune_cluster_instance, aws_neptune_cluster_endpoint, aws_neptune_cluster_parameter_group,
    aws_neptune_parameter_group, aws_neptune_subnet_group, AWS::Neptune::DBInstance,
    AWS::Neptune::DBClusterParameterGroup, AWS::Neptune::DBParameterGroup, AWS::Neptune::DBSubnetGroup]
global-database:
  owners: [google_spanner_instance]
  parts: [google_spanner_database, google_spanner_database_iam_*, google_spanner_instance_iam_*]
warehouse:
  owners: [aws_redshift_cluster, AWS::Redshift::Cluster, azurerm_synapse_workspace, Microsoft.Synapse/workspaces,
    google_bigquery_dataset]
  parts: [aws_redshift_cluster_iam_roles, aws_redshift_subnet_group, aws_redshift_parameter_group, aws_redshift_logging,
    aws_redshift_endpoint_*, aws_redshift_resource_policy, aws_redshift_snapshot_*, aws_redshift_usage_limit,
    AWS::Redshift::ClusterSubnetGroup, AWS::Redshift::ClusterParameterGroup, AWS::Redshift::EndpointAccess,
    AWS::Redshift::EndpointAuthorization, azurerm_synapse_workspace_*, azurerm_synapse_sql_pool,
    azurerm_synapse_sql_pool_*, azurerm_synapse_firewall_rule, Microsoft.Synapse/workspaces/*,
    google_bigquery_dataset_*]
warehouse-table:
  owners: [google_bigquery_table]
  parts: [google_bigquery_table_iam_*]
cache:
  owners: [aws_elasticache_replication_group, aws_elasticache_serverless_cache, AWS::ElastiCache::ReplicationGroup,
    AWS::ElastiCache::CacheCluster, AWS::ElastiCache::ServerlessCache, azurerm_redis_cache,
    azurerm_redis_enterprise_cluster, azurerm_managed_redis, Microsoft.Cache/redis, Microsoft.Cache/redisEnterprise,
    google_redis_instance, google_redis_cluster, google_memorystore_instance, google_memcache_instance]
  attachables: [aws_elasticache_cluster]
  parts: [aws_elasticache_subnet_group, aws_elasticache_parameter_group, aws_elasticache_global_replication_group,
    AWS::ElastiCache::SubnetGroup, AWS::ElastiCache::ParameterGroup, AWS::ElastiCache::GlobalReplicationGroup,
    azurerm_redis_*, Microsoft.Cache/redis/*, Microsoft.Cache/redisEnterprise/*]
cache-user-group:
  owners: [aws_elasticache_user_group, AWS::ElastiCache::UserGroup]
  parts: [aws_elasticache_user_group_association]
table-cache:
  owners: [aws_dax_cluster, AWS::DAX::Cluster]
  parts: [aws_dax_parameter_group, aws_dax_subnet_group, AWS::DAX::ParameterGroup, AWS::DAX::SubnetGroup]
search:
  owners: [aws_opensearch_domain, aws_elasticsearch_domain, AWS::OpenSearchService::Domain, AWS::Elasticsearch::Domain,
    azurerm_search_service, Microsoft.Search/searchServices]
  parts: [aws_opensearch_domain_*, aws_elasticsearch_domain_*, Microsoft.Search/searchServices/*]
search-collection:
  owners: [aws_opensearchserverless_collection, AWS::OpenSearchServerless::Collection]
  parts: [aws_opensearchserverless_security_policy, aws_opensearchserverless_access_policy,
    AWS::OpenSearchServerless::SecurityPolicy, AWS::OpenSearchServerless::AccessPolicy]

# Identity and secrets

identity:
  owners: [aws_iam_role, aws_iam_user, aws_iam_group, AWS::IAM::Role, AWS::IAM::User, AWS::IAM::Group,
    azurerm_user_assigned_identity, Microsoft.ManagedIdentity/userAssignedIdentities, google_service_account]
  attachables: [aws_iam_policy, AWS::IAM::ManagedPolicy, azurerm_role_definition, azurerm_role_assignment,
    Microsoft.Authorization/roleDefinitions, Microsoft.Authorization/roleAssignments, google_project_iam_custom_role,
    google_project_iam_member, google_project_iam_binding, google_project_iam_policy,
    google_folder_iam_member, google_folder_iam_binding, google_folder_iam_policy,
    google_organization_iam_member, google_organization_iam_binding, google_organization_iam_policy]
  parts: [aws_iam_role_*, aws_iam_user_*, aws_iam_group_*, aws_iam_policy_attachment, aws_iam_instance_profile,
    AWS::IAM::Policy, AWS::IAM::RolePolicy, AWS::IAM::UserPolicy, AWS::IAM::GroupPolicy, AWS::IAM::InstanceProfile,
    AWS::IAM::UserToGroupAddition, azurerm_federated_identity_credential,
    Microsoft.ManagedIdentity/userAssignedIdentities/*, google_service_account_iam_*]
access-key:
  owners: [aws_iam_access_key, AWS::IAM::AccessKey, google_service_account_key]
user-pool:
  owners: [aws_cognito_user_pool, AWS::Cognito::UserPool]
  parts: [aws_cognito_user_pool_*, aws_cognito_user_group, aws_cognito_identity_provider, aws_cognito_resource_server,
    AWS::Cognito::UserPool*]
key:
  owners: [aws_kms_key, aws_kms_external_key, aws_kms_replica_key, AWS::KMS::Key, AWS::KMS::ReplicaKey,
    azurerm_key_vault_key, Microsoft.KeyVault/vaults/keys, google_kms_crypto_key]
  parts: [aws_kms_alias, aws_kms_key_policy, aws_kms_grant, AWS::KMS::Alias, google_kms_crypto_key_*]
vault:
  owners: [azurerm_key_vault, Microsoft.KeyVault/vaults, google_kms_key_ring]
  parts: [azurerm_key_vault_access_policy, Microsoft.KeyVault/vaults/*, google_kms_key_ring_iam_*]
secret:
  owners: [aws_secretsmanager_secret, AWS::SecretsManager::Secret, azurerm_key_vault_secret,
    Microsoft.KeyVault/vaults/secrets, google_secret_manager_secret, Secret]
  parts: [aws_secretsmanager_secret_*, AWS::SecretsManager::ResourcePolicy, AWS::SecretsManager::RotationSchedule,
    AWS::SecretsManager::SecretTargetAttachment, google_secret_manager_secret_*]
certificate:
  owners: [aws_acm_certificate, AWS::CertificateManager::Certificate, azurerm_key_vault_certificate,
    google_compute_ssl_certificate, google_compute_region_ssl_certificate, google_compute_managed_ssl_certificate]
  parts: [aws_acm_certificate_validation]

# Networks

firewall:
  owners: [aws_security_group, aws_default_security_group, AWS::EC2::SecurityGroup, azurerm_network_security_group,
    Microsoft.Network/networkSecurityGroups, google_compute_firewall, google_compute_firewall_policy,
    google_compute_network_firewall_policy, google_compute_region_network_firewall_policy]
  parts: [aws_security_group_rule, aws_vpc_security_group_*, aws_network_interface_sg_attachment,
    AWS::EC2::SecurityGroupIngress, AWS::EC2::SecurityGroupEgress, azurerm_network_security_rule,
    azurerm_subnet_network_security_group_association, azurerm_network_interface_security_group_association,
    Microsoft.Network/networkSecurityGroups/*, google_compute_firewall_policy_*,
    google_compute_network_firewall_policy_*, google_compute_region_network_firewall_policy_*]
network-acl:
  owners: [aws_network_acl, aws_default_network_acl, AWS::EC2::NetworkAcl]
  parts: [aws_network_acl_*, AWS::EC2::NetworkAclEntry, AWS::EC2::SubnetNetworkAclAssociation]
firewall-appliance:
  owners: [aws_networkfirewall_firewall, AWS::NetworkFirewall::Firewall, azurerm_firewall, Microsoft.Network/azureFirewalls]
  attachables: [aws_networkfirewall_firewall_policy, AWS::NetworkFirewall::FirewallPolicy, azurerm_firewall_policy,
    Microsoft.Network/firewallPolicies]
  parts: [aws_networkfirewall_rule_group, aws_networkfirewall_logging_configuration, AWS::NetworkFirewall::RuleGroup,
    AWS::NetworkFirewall::LoggingConfiguration, azurerm_firewall_*, Microsoft.Network/firewallPolicies/*]
web-firewall:
  owners: [aws_wafv2_web_acl, AWS::WAFv2::WebACL, azurerm_web_application_firewall_policy,
    Microsoft.Network/applicationGatewayWebApplicationFirewallPolicies, google_compute_security_policy]
  parts: [aws_wafv2_web_acl_*, AWS::WAFv2::WebACLAssociation, AWS::WAFv2::LoggingConfiguration,
    google_compute_security_policy_rule]
# Azure's subnets can be written inside their network, so they are its parts.
network:
  owners: [aws_vpc, aws_default_vpc, AWS::EC2::VPC, azurerm_virtual_network, Microsoft.Network/virtualNetworks,
    google_compute_network]
  parts: [aws_vpc_ipv4_cidr_block_association, aws_vpc_ipv6_cidr_block_association, AWS::EC2::VPCCidrBlock,
    azurerm_subnet, azurerm_virtual_network_dns_servers, Microsoft.Network/virtualNetworks/*]
subnet:
  owners: [aws_subnet, aws_default_subnet, AWS::EC2::Subnet, google_compute_subnetwork]
  parts: [AWS::EC2::SubnetCidrBlock, google_compute_subnetwork_iam_*]
dhcp-options:
  owners: [aws_vpc_dhcp_options, aws_default_vpc_dhcp_options, AWS::EC2::DHCPOptions]
  parts: [aws_vpc_dhcp_options_association, AWS::EC2::VPCDHCPOptionsAssociation]
route-table:
  owners: [aws_route_table, aws_default_route_table, AWS::EC2::RouteTable, azurerm_route_table,
    Microsoft.Network/routeTables]
  parts: [aws_route, aws_route_table_association, aws_main_route_table_association, aws_vpn_gateway_route_propagation,
    AWS::EC2::Route, AWS::EC2::SubnetRouteTableAssociation, azurerm_route, azurerm_subnet_route_table_association,
    Microsoft.Network/routeTables/*]
internet-gateway:
  owners: [aws_internet_gateway, AWS::EC2::InternetGateway]
  parts: [aws_internet_gateway_attachment, AWS::EC2::VPCGatewayAttachment]
nat-gateway:
  owners: [aws_nat_gateway, AWS::EC2::NatGateway, azurerm_nat_gateway, Microsoft.Network/natGateways,
    google_compute_router_nat]
  parts: [azurerm_nat_gateway_*, azurerm_subnet_nat_gateway_association]
router:
  owners: [google_compute_router]
  parts: [google_compute_router_interface, google_compute_router_peer]
peering:
  owners: [aws_vpc_peering_connection, AWS::EC2::VPCPeeringConnection, azurerm_virtual_network_peering,
    Microsoft.Network/virtualNetworks/virtualNetworkPeerings, google_compute_network_peering]
  parts: [aws_vpc_peering_connection_*, google_compute_network_peering_routes_config]
private-endpoint:
  owners: [aws_vpc_endpoint, AWS::EC2::VPCEndpoint, azurerm_private_endpoint, Microsoft.Network/privateEndpoints]
  parts: [aws_vpc_endpoint_policy, aws_vpc_endpoint_route_table_association, aws_vpc_endpoint_subnet_association,
    aws_vpc_endpoint_security_group_association, Microsoft.Network/privateEndpoints/*]
address:
  owners: [aws_eip, AWS::EC2::EIP, azurerm_public_ip, Microsoft.Network/publicIPAddresses, google_compute_address,
    google_compute_global_address]
  parts: [aws_eip_association, AWS::EC2::EIPAssociation]
network-interface:
  owners: [aws_network_interface, AWS::EC2::NetworkInterface, azurerm_network_interface,
    Microsoft.Network/networkInterfaces]
  parts: [aws_network_interface_attachment, AWS::EC2::NetworkInterfaceAttachment, azurerm_network_interface_*]
load-balancer:
  owners: [aws_lb, aws_alb, aws_elb, AWS::ElasticLoadBalancingV2::LoadBalancer, AWS::ElasticLoadBalancing::LoadBalancer,
    azurerm_lb, azurerm_application_gateway, Microsoft.Network/loadBalancers, Microsoft.Network/applicationGateways,
    google_compute_forwarding_rule, google_compute_global_forwarding_rule]
  parts: [aws_elb_attachment, aws_load_balancer_*, aws_lb_ssl_negotiation_policy, aws_lb_cookie_stickiness_policy,
    aws_app_cookie_stickiness_policy, azurerm_lb_*, Microsoft.Network/loadBalancers/*,
    Microsoft.Network/applicationGateways/*, google_compute_url_map, google_compute_region_url_map]
listener:
  within: load-balancer
  owners: [aws_lb_listener, aws_alb_listener, AWS::ElasticLoadBalancingV2::Listener,
    google_compute_target_http_proxy, google_compute_target_https_proxy, google_compute_target_ssl_proxy,
    google_compute_target_tcp_proxy, google_compute_region_target_http_proxy, google_compute_region_target_https_proxy]
  parts: [aws_lb_listener_*, aws_alb_listener_*, AWS::ElasticLoadBalancingV2::ListenerRule,
    AWS::ElasticLoadBalancingV2::ListenerCertificate, google_compute_ssl_policy]
target-group:
  owners: [aws_lb_target_group, aws_alb_target_group, AWS::ElasticLoadBalancingV2::TargetGroup,
    google_compute_backend_service, google_compute_region_backend_service, google_compute_backend_bucket,
    google_compute_target_pool]
  parts: [aws_lb_target_group_attachment, aws_alb_target_group_attachment]
health-check:
  owners: [aws_route53_health_check, AWS::Route53::HealthCheck, google_compute_health_check,
    google_compute_region_health_check, google_compute_http_health_check, google_compute_https_health_check]
cdn:
  owners: [aws_cloudfront_distribution, AWS::CloudFront::Distribution, azurerm_cdn_profile, azurerm_cdn_frontdoor_profile,
    azurerm_frontdoor, Microsoft.Cdn/profiles, Microsoft.Network/frontDoors]
  parts: [aws_cloudfront_origin_*, aws_cloudfront_cache_policy, aws_cloudfront_response_headers_policy,
    AWS::CloudFront::OriginAccessControl, AWS::CloudFront::CloudFrontOriginAccessIdentity, AWS::CloudFront::CachePolicy,
    AWS::CloudFront::OriginRequestPolicy, AWS::CloudFront::ResponseHeadersPolicy, azurerm_cdn_*, azurerm_frontdoor_*,
    Microsoft.Cdn/profiles/*]
dns-zone:
  owners: [aws_route53_zone, AWS::Route53::HostedZone, azurerm_dns_zone, azurerm_private_dns_zone,
    Microsoft.Network/dnsZones, Microsoft.Network/privateDnsZones, google_dns_managed_zone]
  parts: [aws_route53_zone_association, aws_route53_vpc_association_authorization, aws_route53_query_log,
    aws_route53_hosted_zone_dnssec, aws_route53_key_signing_key, AWS::Route53::DNSSEC, AWS::Route53::KeySigningKey,
    azurerm_private_dns_zone_virtual_network_link, Microsoft.Network/privateDnsZones/virtualNetworkLinks,
    google_dns_managed_zone_iam_*]
dns-record:
  owners: [aws_route53_record, AWS::Route53::RecordSet, AWS::Route53::RecordSetGroup, google_dns_record_set]
api:
  owners: [aws_api_gateway_rest_api, aws_apigatewayv2_api, AWS::ApiGateway::RestApi, AWS::ApiGatewayV2::Api,
    AWS::Serverless::Api, AWS::Serverless::HttpApi, azurerm_api_management, Microsoft.ApiManagement/service]
  parts: [aws_api_gateway_rest_api_policy, aws_api_gateway_resource, aws_api_gateway_model, aws_api_gateway_authorizer,
    aws_api_gateway_request_validator, aws_api_gateway_gateway_response, aws_apigatewayv2_authorizer,
    aws_apigatewayv2_model, AWS::ApiGateway::Resource, AWS::ApiGateway::Model, AWS::ApiGateway::Authorizer,
    AWS::ApiGateway::RequestValidator, AWS::ApiGateway::GatewayResponse, AWS::ApiGatewayV2::Authorizer,
    AWS::ApiGatewayV2::Model, azurerm_api_management_*, Microsoft.ApiManagement/service/*]
api-route:
  owners: [aws_api_gateway_method, aws_apigatewayv2_route, AWS::ApiGateway::Method, AWS::ApiGatewayV2::Route]
  parts: [aws_api_gateway_integration, aws_api_gateway_integration_response, aws_api_gateway_method_response,
    aws_apigatewayv2_integration, aws_apigatewayv2_integration_response, aws_apigatewayv2_route_response,
    AWS::ApiGatewayV2::Integration, AWS::ApiGatewayV2::IntegrationResponse, AWS::ApiGatewayV2::RouteResponse]
# A deployment can declare its stage inline, and a stage can deploy itself.
api-stage:
  owners: [aws_api_gateway_deployment, aws_apigatewayv2_deployment, AWS::ApiGateway::Deployment,
    AWS::ApiGatewayV2::Deployment]
  attachables: [aws_api_gateway_stage, aws_apigatewayv2_stage, AWS::ApiGateway::Stage, AWS::ApiGatewayV2::Stage]
  parts: [aws_api_gateway_method_settings]

# Compute

# A launch template holds the settings and flaws of the servers that are made from it.
server:
  owners: [aws_instance, aws_spot_instance_request, aws_launch_template, aws_launch_configuration, AWS::EC2::Instance,
    AWS::EC2::LaunchTemplate, AWS::AutoScaling::LaunchConfiguration,
    azurerm_virtual_machine, azurerm_linux_virtual_machine, azurerm_windows_virtual_machine,
    azurerm_virtual_machine_scale_set, azurerm_linux_virtual_machine_scale_set,
    azurerm_windows_virtual_machine_scale_set, azurerm_orchestrated_virtual_machine_scale_set,
    Microsoft.Compute/virtualMachines, Microsoft.Compute/virtualMachineScaleSets,
    google_compute_instance, google_compute_instance_from_template, google_compute_instance_template,
    google_compute_region_instance_template]
  parts: [aws_ec2_instance_state, azurerm_virtual_machine_extension, azurerm_virtual_machine_scale_set_extension,
    azurerm_mssql_virtual_machine, Microsoft.Compute/virtualMachines/*, Microsoft.Compute/virtualMachineScaleSets/*,
    google_compute_instance_iam_*]
server-group:
  owners: [aws_autoscaling_group, aws_ec2_fleet, aws_spot_fleet_request, AWS::AutoScaling::AutoScalingGroup,
    AWS::EC2::EC2Fleet, AWS::EC2::SpotFleet, google_compute_instance_group_manager,
    google_compute_region_instance_group_manager]
  parts: [aws_autoscaling_*, AWS::AutoScaling::*, google_compute_autoscaler, google_compute_region_autoscaler]
simple-server:
  owners: [aws_lightsail_instance, AWS::Lightsail::Instance]
  parts: [aws_lightsail_instance_public_ports]
simple-volume:
  owners: [aws_lightsail_disk, AWS::Lightsail::Disk]
  parts: [aws_lightsail_disk_attachment]
simple-address:
  owners: [aws_lightsail_static_ip, AWS::Lightsail::StaticIp]
  parts: [aws_lightsail_static_ip_attachment]
simple-bucket:
  owners: [aws_lightsail_bucket, AWS::Lightsail::Bucket]
  parts: [aws_lightsail_bucket_*]
function:
  owners: [aws_lambda_function, AWS::Lambda::Function, AWS::Serverless::Function, google_cloudfunctions_function,
    google_cloudfunctions2_function]
  parts: [aws_lambda_permission, aws_lambda_alias, aws_lambda_event_source_mapping, aws_lambda_invocation,
    aws_lambda_function_event_invoke_config, aws_lambda_provisioned_concurrency_config, AWS::Lambda::Permission,
    AWS::Lambda::Alias, AWS::Lambda::Version, AWS::Lambda::EventSourceMapping, AWS::Lambda::EventInvokeConfig,
    google_cloudfunctions_function_iam_*, google_cloudfunctions2_function_iam_*]
function-url:
  owners: [aws_lambda_function_url, AWS::Lambda::Url]
function-layer:
  owners: [aws_lambda_layer_version, AWS::Lambda::LayerVersion, AWS::Serverless::LayerVersion]
  parts: [aws_lambda_layer_version_permission, AWS::Lambda::LayerVersionPermission]
workflow:
  owners: [aws_sfn_state_machine, AWS::StepFunctions::StateMachine, AWS::Serverless::StateMachine,
    azurerm_logic_app_workflow, Microsoft.Logic/workflows, google_workflows_workflow]
  parts: [aws_sfn_alias, azurerm_logic_app_action_*, azurerm_logic_app_trigger_*]
# ARM has one type for Azure's web and function apps.
app:
  owners: [aws_elastic_beanstalk_environment, AWS::ElasticBeanstalk::Environment, azurerm_app_service,
    azurerm_linux_web_app, azurerm_windows_web_app, azurerm_function_app, azurerm_linux_function_app,
    azurerm_windows_function_app, azurerm_function_app_flex_consumption, Microsoft.Web/sites]
  parts: [aws_elastic_beanstalk_configuration_template, AWS::ElasticBeanstalk::ConfigurationTemplate,
    azurerm_app_service_custom_hostname_binding, azurerm_app_service_source_control,
    azurerm_app_service_virtual_network_swift_connection, azurerm_function_app_function, Microsoft.Web/sites/*]
app-slot:
  owners: [azurerm_app_service_slot, azurerm_linux_web_app_slot, azurerm_windows_web_app_slot, azurerm_function_app_slot,
    azurerm_linux_function_app_slot, azurerm_windows_function_app_slot, Microsoft.Web/sites/slots]
  parts: [Microsoft.Web/sites/slots/*]
app-plan:
  owners: [azurerm_service_plan, azurerm_app_service_plan, Microsoft.Web/serverfarms]
app-project:
  owners: [aws_elastic_beanstalk_application, AWS::ElasticBeanstalk::Application]
  parts: [aws_elastic_beanstalk_application_version, AWS::ElasticBeanstalk::ApplicationVersion]
container-service:
  owners: [aws_ecs_service, AWS::ECS::Service, aws_apprunner_service, AWS::AppRunner::Service, azurerm_container_app,
    azurerm_container_group, Microsoft.App/containerApps, Microsoft.ContainerInstance/containerGroups,
    google_cloud_run_service, google_cloud_run_v2_service]
  parts: [google_cloud_run_service_iam_*, google_cloud_run_v2_service_iam_*, google_cloud_run_domain_mapping]
container-task:
  owners: [aws_ecs_task_definition, AWS::ECS::TaskDefinition, google_cloud_run_v2_job]
  parts: [google_cloud_run_v2_job_iam_*]
container-cluster:
  owners: [aws_ecs_cluster, AWS::ECS::Cluster]
  parts: [aws_ecs_cluster_capacity_providers, aws_ecs_capacity_provider, AWS::ECS::ClusterCapacityProviderAssociations,
    AWS::ECS::CapacityProvider]
# Azure's and Google's node pools can be written inside their cluster, so they are its parts.
kubernetes-cluster:
  owners: [aws_eks_cluster, AWS::EKS::Cluster, azurerm_kubernetes_cluster, Microsoft.ContainerService/managedClusters,
    google_container_cluster]
  parts: [aws_eks_addon, aws_eks_access_*, aws_eks_identity_provider_config, aws_eks_pod_identity_association,
    AWS::EKS::Addon, AWS::EKS::AccessEntry, AWS::EKS::IdentityProviderConfig, AWS::EKS::PodIdentityAssociation,
    azurerm_kubernetes_cluster_*, Microsoft.ContainerService/managedClusters/*, google_container_node_pool]
node-pool:
  owners: [aws_eks_node_group, aws_eks_fargate_profile, AWS::EKS::Nodegroup, AWS::EKS::FargateProfile]
build:
  owners: [aws_codebuild_project, AWS::CodeBuild::Project, google_cloudbuild_trigger]
  parts: [aws_codebuild_webhook, aws_codebuild_resource_policy]
notebook:
  owners: [aws_sagemaker_notebook_instance, AWS::SageMaker::NotebookInstance, google_notebooks_instance,
    google_workbench_instance]
  parts: [aws_sagemaker_notebook_instance_lifecycle_configuration, AWS::SageMaker::NotebookInstanceLifecycleConfig,
    google_notebooks_instance_iam_*, google_workbench_instance_iam_*]
ai-service:
  owners: [azurerm_cognitive_account, azurerm_ai_services, Microsoft.CognitiveServices/accounts]
  parts: [azurerm_cognitive_*, Microsoft.CognitiveServices/accounts/*]
data-cluster:
  owners: [aws_emr_cluster, AWS::EMR::Cluster, Microsoft.HDInsight/clusters, google_dataproc_cluster]
  parts: [aws_emr_instance_*, aws_emr_security_configuration, AWS::EMR::SecurityConfiguration,
    google_dataproc_cluster_iam_*, google_dataproc_autoscaling_policy]
data-factory:
  owners: [azurerm_data_factory, Microsoft.DataFactory/factories]
  parts: [azurerm_data_factory_*, Microsoft.DataFactory/factories/*]
data-job:
  owners: [aws_kinesis_analytics_application, aws_kinesisanalyticsv2_application, AWS::KinesisAnalytics::Application,
    AWS::KinesisAnalyticsV2::Application, azurerm_stream_analytics_job, Microsoft.StreamAnalytics/streamingjobs,
    google_dataflow_job]
  parts: [azurerm_stream_analytics_stream_input_*, azurerm_stream_analytics_output_*,
    Microsoft.StreamAnalytics/streamingjobs/*]

# Messages and logs

queue:
  owners: [aws_sqs_queue, AWS::SQS::Queue, azurerm_servicebus_queue, Microsoft.ServiceBus/namespaces/queues,
    google_pubsub_subscription]
  parts: [aws_sqs_queue_*, AWS::SQS::QueuePolicy, AWS::SQS::QueueInlinePolicy, azurerm_servicebus_queue_*,
    Microsoft.ServiceBus/namespaces/queues/*, google_pubsub_subscription_iam_*]
topic:
  owners: [aws_sns_topic, AWS::SNS::Topic, azurerm_servicebus_topic, Microsoft.ServiceBus/namespaces/topics,
    google_pubsub_topic]
  parts: [aws_sns_topic_*, AWS::SNS::TopicPolicy, AWS::SNS::TopicInlinePolicy, AWS::SNS::Subscription,
    azurerm_servicebus_topic_*, azurerm_servicebus_subscription, azurerm_servicebus_subscription_rule,
    Microsoft.ServiceBus/namespaces/topics/*, google_pubsub_topic_iam_*]
broker:
  owners: [aws_msk_cluster, aws_msk_serverless_cluster, aws_mq_broker, AWS::MSK::Cluster, AWS::MSK::ServerlessCluster,
    AWS::AmazonMQ::Broker, azurerm_servicebus_namespace, azurerm_eventhub_namespace, Microsoft.ServiceBus/namespaces,
    Microsoft.EventHub/namespaces]
  parts: [aws_msk_configuration, aws_msk_cluster_policy, aws_msk_scram_secret_association, aws_mq_configuration,
    AWS::MSK::Configuration, AWS::MSK::ClusterPolicy, AWS::AmazonMQ::Configuration, azurerm_servicebus_namespace_*,
    azurerm_eventhub_namespace_*, Microsoft.ServiceBus/namespaces/*, Microsoft.EventHub/namespaces/*]
stream:
  owners: [aws_kinesis_stream, AWS::Kinesis::Stream, azurerm_eventhub, Microsoft.EventHub/namespaces/eventhubs]
  parts: [aws_kinesis_stream_consumer, aws_kinesis_resource_policy, AWS::Kinesis::StreamConsumer,
    AWS::Kinesis::ResourcePolicy, azurerm_eventhub_authorization_rule, azurerm_eventhub_consumer_group,
    Microsoft.EventHub/namespaces/eventhubs/*]
delivery-stream:
  owners: [aws_kinesis_firehose_delivery_stream, AWS::KinesisFirehose::DeliveryStream]
event-rule:
  owners: [aws_cloudwatch_event_rule, aws_scheduler_schedule, AWS::Events::Rule, AWS::Scheduler::Schedule,
    google_cloud_scheduler_job, google_eventarc_trigger]
  parts: [aws_cloudwatch_event_target]
event-bus:
  owners: [aws_cloudwatch_event_bus, AWS::Events::EventBus]
  parts: [aws_cloudwatch_event_bus_policy, aws_cloudwatch_event_permission, AWS::Events::EventBusPolicy]
voice-connector:
  owners: [aws_chime_voice_connector]
  parts: [aws_chime_voice_connector_logging, aws_chime_voice_connector_streaming, aws_chime_voice_connector_origination,
    aws_chime_voice_connector_termination, aws_chime_voice_connector_termination_credentials]
log:
  owners: [aws_cloudwatch_log_group, AWS::Logs::LogGroup, azurerm_log_analytics_workspace,
    Microsoft.OperationalInsights/workspaces, google_logging_project_bucket_config]
  parts: [aws_cloudwatch_log_stream, aws_cloudwatch_log_metric_filter, aws_cloudwatch_log_subscription_filter,
    aws_cloudwatch_log_resource_policy, AWS::Logs::LogStream, AWS::Logs::MetricFilter, AWS::Logs::SubscriptionFilter,
    AWS::Logs::ResourcePolicy, azurerm_log_analytics_solution, Microsoft.OperationalInsights/workspaces/*]
audit-trail:
  owners: [aws_cloudtrail, AWS::CloudTrail::Trail]
alarm:
  owners: [aws_cloudwatch_metric_alarm, AWS::CloudWatch::Alarm, azurerm_monitor_metric_alert,
    azurerm_monitor_scheduled_query_rules_alert, azurerm_monitor_scheduled_query_rules_alert_v2,
    Microsoft.Insights/metricAlerts, google_monitoring_alert_policy]

# Kubernetes

workload:
  owners: [Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Pod, Job, CronJob]
  parts: [HorizontalPodAutoscaler, PodDisruptionBudget]
# A binding is often deployed alone, to a role that the cluster has already.
access-role:
  owners: [Role, ClusterRole]
  attachables: [RoleBinding, ClusterRoleBinding]
service:
  owners: [Service]
  parts: [Endpoints, EndpointSlice]
ingress:
  owners: [Ingress, HTTPRoute, IngressRoute, VirtualServer]
namespace:
  owners: [Namespace]
  parts: [ResourceQuota, LimitRange]
