//! Roles, and the owners of databases and tablespaces.

use foldhash::{HashMap, HashSet};

use super::common::{CONFLICTING_FIELDS, conflict, needs, repeats, unique};
use super::databases::report_twice_managed;
use super::{Cluster, Family, Input};
use crate::cnpg::{Ensure, ImportType, filled};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&RESERVED_ROLE, &UNKNOWN_OWNER], check };

pub const RESERVED_ROLE: Rule = Rule {
    id: "reserved-role",
    severity: Severity::Error,
    summary: "A role's name is reserved",
    explanation: "The operator manages `postgres` and `streaming_replica` itself, and names that start with `pg_` or \
                  `cnpg_` belong to PostgreSQL and to the operator. They can be neither declared nor declared absent, \
                  though a role can be a member of them through `inRoles`.",
    wrong: "cluster:\n  roles: [{name: pg_monitor, login: true}]\n",
    right: "cluster:\n  roles: [{name: monitor, login: true, inRoles: [pg_monitor]}]\n",
};

const UNKNOWN_OWNER: Rule = Rule {
    id: "unknown-owner",
    severity: Severity::Warning,
    summary: "An owner is a role that nothing creates",
    explanation: "The operator does not create the owner of a database, schema or tablespace. It retries until the \
                  role exists, and until then what it is to own is missing. Clusters that start from a copy bring their roles \
                  along, and are not checked.",
    wrong: "databases: [{name: shop, owner: shop}]\n",
    right: "cluster:\n  roles: [{name: shop, login: true}]\ndatabases: [{name: shop, owner: shop}]\n",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let roles = cluster.spec.roles();
        let at = |index, field: &str| cluster.at("managed.roles").index(index).key(field);
        unique(findings, "role", roles.iter().map(|role| &role.name), |index| at(index, "name"));
        for (index, role) in roles.iter().enumerate() {
            let sets_and_disables = role.password_secret.is_some() && role.disable_password == Some(true);
            check_role(&role.name, sets_and_disables, |field| at(index, field), findings);
        }
    }
    check_role_objects(input, findings);
    check_owners(input, findings);
}

fn check_role(name: &str, sets_and_disables_password: bool, at: impl Fn(&str) -> Place, findings: &mut Findings) {
    if matches!(name, "postgres" | "streaming_replica") || name.starts_with("pg_") || name.starts_with("cnpg_") {
        let help = match name {
            "postgres" => "to set its password, use `superuserSecret` and `enableSuperuserAccess`",
            _ => "choose another name; to grant a built-in role, list it under `inRoles`",
        };
        findings.report(&RESERVED_ROLE, at("name"), format!("the role name `{name}` is reserved")).help(help);
    }
    if sets_and_disables_password {
        conflict(findings, at("disablePassword"), at("passwordSecret"));
    }
}

fn check_role_objects(input: &Input, findings: &mut Findings) {
    for role in &input.roles {
        let spec = &role.spec;
        check_role(
            &spec.name,
            spec.password_secret.is_some() && spec.disable_password == Some(true),
            |field| role.at(field),
            findings,
        );
        if spec.ensure == Some(Ensure::Absent) {
            findings
                .report(&CONFLICTING_FIELDS, role.at("ensure"), "a DatabaseRole cannot be `absent`")
                .help("set `databaseRoleReclaimPolicy: delete`, then delete the object");
        }
        if spec.client_certificate.as_ref().is_some_and(|it| it.enabled != Some(false)) && spec.login != Some(true) {
            needs(findings, role.at("clientCertificate"), "`login: true`");
        }
    }
    let all = input.roles.iter().as_slice();
    for (index, first) in repeats(all.iter().map(|role| (role.namespace, &role.spec.cluster.name, &role.spec.name))) {
        report_twice_managed("role", &all[index], &all[first], input, findings);
    }
}

/// The roles that `cluster` creates, or `None` if it may have any.
fn created_roles<'a>(cluster: &'a Cluster, input: &'a Input) -> Option<HashSet<&'a str>> {
    let spec = &cluster.spec;
    if spec.is_clone() || spec.import().is_some_and(|it| it.r#type == ImportType::Monolith && !it.roles.is_empty()) {
        return None;
    }
    let first_owner = spec.initdb().and_then(|it| filled(&it.owner).or(filled(&it.database))).unwrap_or("app");
    let managed = spec.roles().iter().filter(|role| role.ensure != Some(Ensure::Absent)).map(|role| role.name.as_str());
    let objects =
        input.roles.iter().filter(|role| role.namespace == cluster.namespace && role.spec.cluster.name == cluster.name);
    Some(managed.chain(objects.map(|role| role.spec.name.as_str())).chain([first_owner, "postgres"]).collect())
}

fn check_owners(input: &Input, findings: &mut Findings) {
    let mut created = HashMap::default();
    let mut expect_role = |cluster_position: usize, cluster, owner: &str, place: &dyn Fn() -> Place| {
        let roles = created.entry(cluster_position).or_insert_with(|| created_roles(cluster, input));
        if roles.as_ref().is_some_and(|roles| !roles.contains(owner)) && !is_created_by_sql(cluster, owner) {
            findings
                .report(&UNKNOWN_OWNER, place(), format!("nothing creates the role `{owner}`"))
                .help("add it to the cluster's roles; the operator waits until it exists");
        }
    };
    for cluster in &input.clusters {
        for (index, tablespace) in cluster.spec.tablespaces.iter().enumerate() {
            if let Some(owner) = tablespace.owner.as_ref().and_then(|owner| filled(&owner.name)) {
                expect_role(cluster.position, cluster, owner, &|| {
                    cluster.at(format!("tablespaces[{index}].owner.name"))
                });
            }
        }
    }
    for database in
        input.databases.iter().filter(|it| it.spec.ensure != Some(Ensure::Absent) && !it.spec.owner.is_empty())
    {
        if let Some(cluster) = input.clusters.referred_to(database, &database.spec.cluster.name) {
            expect_role(cluster.position, cluster, &database.spec.owner, &|| database.at("owner"));
            for (index, schema) in database.spec.schemas.iter().enumerate() {
                let owner = filled(&schema.owner).filter(|it| *it != database.spec.owner && !it.starts_with("pg_"));
                if let Some(owner) = owner.filter(|_| schema.ensure != Some(Ensure::Absent)) {
                    expect_role(cluster.position, cluster, owner, &|| database.at(format!("schemas[{index}].owner")));
                }
            }
        }
    }
}

fn is_created_by_sql(cluster: &Cluster, role: &str) -> bool {
    let Some(initdb) = cluster.spec.initdb() else { return false };
    let statements = [&initdb.post_init_sql, &initdb.post_init_template_sql, &initdb.post_init_application_sql];
    statements.into_iter().flatten().any(|statement| {
        let words: Vec<&str> = statement.split([' ', '\n', '\t', ';', '"']).filter(|word| !word.is_empty()).collect();
        words.windows(3).any(|it| {
            let is = |index: usize, word| it[index].eq_ignore_ascii_case(word);
            is(0, "create") && (is(1, "role") || is(1, "user")) && is(2, role)
        })
    })
}
