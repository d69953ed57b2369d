//! What the operator keeps inside PostgreSQL: databases, roles, publications and subscriptions.

use serde_json::Value;

use super::{Behaviour, ClusterView, Update, immutable};
use crate::diff::defaults::Defaults;
use crate::diff::fields::Field;
use crate::diff::impact::{Effect, Impact};
use crate::diff::json::Dig;
use crate::diff::resource::{Id, Resource, group};
use crate::diff::scene::Scene;

const DEFAULTS: Defaults = Defaults(
    "spec.ensure = present
    spec.databaseReclaimPolicy = retain
    spec.extensions.*.ensure ~ present
    spec.schemas.*.ensure ~ present
    spec.fdws.*.ensure ~ present
    spec.fdws.*.options.*.ensure ~ present
    spec.fdws.*.usage.*.type ~ grant
    spec.servers.*.ensure ~ present
    spec.servers.*.options.*.ensure ~ present
    spec.servers.*.usage.*.type ~ grant",
);

const FIXED_AT_CREATION: [&str; 12] = [
    "builtinLocale",
    "cluster",
    "collationVersion",
    "encoding",
    "icuLocale",
    "icuRules",
    "locale",
    "localeCType",
    "localeCollate",
    "localeProvider",
    "name",
    "template",
];

fn cluster_of(resource: &Resource) -> Id {
    resource.id.neighbour(group::CNPG, "Cluster", resource.body.text("spec.cluster.name"))
}

fn reclaim_policy_changed() -> Effect {
    Impact::Online.because("it decides what happens when this object is deleted")
}

pub(super) struct Database;

impl Database {
    fn dropped(database: &Resource, scene: &Scene) -> Effect {
        if scene.new.get(&cluster_of(database)).is_some_and(|cluster| ClusterView(cluster).is_replica()) {
            Impact::Ignored.because("a replica cluster drops no database until it is promoted")
        } else {
            Impact::DataLoss.because(format!("the operator drops the database `{}`", database.body.text("spec.name")))
        }
    }
}

impl Behaviour for Database {
    fn add_defaults(&self, body: &mut Value) {
        DEFAULTS.apply(body);
    }

    fn updated(&self, update: &Update, field: &Field) -> Option<Effect> {
        let ["spec", key, rest @ ..] = field.path else { return None };
        Some(match (*key, rest) {
            _ if FIXED_AT_CREATION.contains(key) && update.replaces(&format!("spec.{key}")) => immutable(),
            _ if FIXED_AT_CREATION.contains(key) => {
                Impact::Ignored.because("it is read only when the database is created")
            }
            ("ensure", _) if field.new == "absent" => Self::dropped(update.new, update.scene),
            ("ensure", _) => Impact::Online.because("the operator creates the database"),
            ("databaseReclaimPolicy", _) => reclaim_policy_changed(),
            ("tablespace", _) => {
                Impact::Online.because("the database is moved, which fails while anyone is connected to it")
            }
            ("owner" | "connectionLimit" | "allowConnections" | "isTemplate", _) => {
                Impact::Online.because("the operator runs ALTER DATABASE")
            }
            ("extensions" | "schemas" | "fdws" | "servers", rest) => Impact::Online.because(match rest {
                [_] if field.new.is_null() => "it is no longer managed, and stays in the database",
                [_] if field.new["ensure"] == "absent" => "the operator drops it, unless something depends on it",
                [_, "ensure"] if field.new == "absent" => "the operator drops it, unless something depends on it",
                _ => "the operator creates or alters it",
            }),
            _ => return None,
        })
    }

    fn created(&self, new: &Resource, scene: &Scene) -> Effect {
        let cluster = cluster_of(new);
        let is_cluster_new = scene.new.contains_key(&cluster) && !scene.old.contains_key(&cluster);
        match new.body.text("spec.ensure") {
            "absent" if is_cluster_new => Impact::Online.because("the new cluster will not have this database"),
            "absent" => Self::dropped(new, scene),
            _ => Impact::Online.because("the operator creates the database, or takes over the one of that name"),
        }
    }

    fn removed(&self, old: &Resource, scene: &Scene) -> Effect {
        if old.body.text("spec.databaseReclaimPolicy") == "delete" && old.body.text("spec.ensure") != "absent" {
            Self::dropped(old, scene)
        } else {
            Impact::Online.because("the database is no longer managed, and stays in PostgreSQL")
        }
    }
}

pub(super) struct Role;

impl Behaviour for Role {
    fn add_defaults(&self, body: &mut Value) {
        Defaults(
            "spec.databaseRoleReclaimPolicy = retain
            spec.connectionLimit ~ -1
            spec.ensure ~ present
            spec.inherit ~ true
            spec.clientCertificate?.enabled = true",
        )
        .apply(body);
    }

    fn updated(&self, _: &Update, field: &Field) -> Option<Effect> {
        let ["spec", key, ..] = field.path else { return None };
        Some(match *key {
            "cluster" | "name" => immutable(),
            "databaseRoleReclaimPolicy" => reclaim_policy_changed(),
            _ => Impact::Online.because("the operator alters the role"),
        })
    }

    fn removed(&self, old: &Resource, _: &Scene) -> Effect {
        Impact::Online.because(if old.body.text("spec.databaseRoleReclaimPolicy") == "delete" {
            "the operator drops the role, unless it owns something"
        } else {
            "the role is no longer managed, and stays in PostgreSQL"
        })
    }
}

/// One end of a logical replication.
pub(super) struct Replication {
    defaults: Defaults,
    reclaim_policy: &'static str,
}

pub(super) const PUBLICATION: Replication = Replication {
    defaults: Defaults(
        "spec.publicationReclaimPolicy = retain
        spec.target.allTables ~ false
        spec.target.objects.*.table.only ~ false",
    ),
    reclaim_policy: "publicationReclaimPolicy",
};

pub(super) const SUBSCRIPTION: Replication = Replication {
    defaults: Defaults("spec.subscriptionReclaimPolicy = retain"),
    reclaim_policy: "subscriptionReclaimPolicy",
};

impl Behaviour for Replication {
    fn add_defaults(&self, body: &mut Value) {
        self.defaults.apply(body);
    }

    fn updated(&self, update: &Update, field: &Field) -> Option<Effect> {
        let ["spec", key, ..] = field.path else { return None };
        Some(match *key {
            "cluster" | "name" | "dbname" => immutable(),
            "target" if update.replaces("spec.target.allTables") => immutable(),
            "target" | "parameters" | "publicationName" | "publicationDBName" | "externalClusterName" => {
                Impact::Online.because("the operator alters it in PostgreSQL")
            }
            _ if *key == self.reclaim_policy => reclaim_policy_changed(),
            _ => return None,
        })
    }

    fn removed(&self, old: &Resource, _: &Scene) -> Effect {
        Impact::Online.because(if old.body["spec"][self.reclaim_policy] == "delete" {
            "the operator drops it and replication stops; the tables stay"
        } else {
            "it is no longer managed, and stays in PostgreSQL"
        })
    }
}
