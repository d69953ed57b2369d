//! Which image runs.

use super::flavour::{POSTGIS, TIMESCALEDB};
use super::resolver::Resolver;
use crate::cnpg::{CatalogKind, image_major, image_tag};
use crate::decode::INVALID_VALUE;
use crate::values::{CatalogReference, Flavour, SETTING_UNUSED, Target, given};

const REFERENCE: &str = "cluster.imageCatalogRef";
const STAND_IN_MAJOR: u32 = 18;

#[derive(Debug, Clone, PartialEq)]
pub enum Image {
    /// `cluster.imageName`.
    Named(String),
    /// Made of the type and the versions.
    Default(String),
    ExistingCatalog {
        kind: CatalogKind,
        name: String,
    },
    /// The catalog of `imageCatalog.images`.
    OwnCatalog,
    /// A rendered catalog of Timescale's images, whose tags do not start with the major.
    TimescaleCatalog {
        version: String,
    },
    /// For the StatefulSet target, named or the default.
    WithPatroni(String),
}

pub(super) fn resolve(resolver: &mut Resolver<'_>) -> (Image, u32) {
    let values = resolver.values;
    let (version, catalog) = (&values.version, &values.image_catalog);
    let image_name = given(&values.cluster.image_name);
    let flavour = values.flavour.unwrap_or_default();
    if values.target == Some(Target::StatefulSet) {
        return with_patroni(resolver, image_name, flavour);
    }
    let reference = values.cluster.image_catalog_ref.as_ref().filter(|r| !r.name.is_empty());
    let has_own_catalog = catalog.create && !catalog.images.is_empty();
    if let Some(name) = image_name.filter(|_| reference.is_none() && !has_own_catalog) {
        return (Image::Named(name.to_owned()), image_major(name).unwrap_or_else(|| major(resolver)));
    }
    let major = major(resolver);
    let image = if let Some(reference) = reference {
        existing_catalog(resolver, reference)
    } else if has_own_catalog {
        Image::OwnCatalog
    } else {
        match flavour {
            Flavour::PostgreSql => Image::Default(format!("ghcr.io/cloudnative-pg/postgresql:{}", version.postgresql)),
            Flavour::PostGis => {
                let postgis = POSTGIS.version(resolver, &version.postgis, major);
                Image::Default(format!("ghcr.io/cloudnative-pg/postgis:{}-{postgis}", version.postgresql))
            }
            Flavour::TimescaleDb => timescale_catalog(resolver, major),
        }
    };
    if image_name.is_some() {
        resolver
            .findings
            .report(
                &SETTING_UNUSED,
                "cluster.imageName",
                "`cluster.imageName` is not used: the image comes from a catalog",
            )
            .related(if image == Image::OwnCatalog { "imageCatalog.images" } else { REFERENCE }, "wins")
            .help("remove one of the two");
    }
    if values.cluster.image_catalog_ref.as_ref().and_then(|r| r.major).is_some_and(|own| own != i64::from(major)) {
        resolver
            .findings
            .report(
                &SETTING_UNUSED,
                format!("{REFERENCE}.major"),
                format!("this major is not used: the cluster runs {major}"),
            )
            .related("version.postgresql", "decides that")
            .help("set `version.postgresql`, and remove this");
    }
    (image, major)
}

/// Timescale's images have Patroni, barman-cloud, PgBouncer and PostGIS, and tags such as `pg17.5-ts2.21`.
fn with_patroni(resolver: &mut Resolver<'_>, name: Option<&str>, flavour: Flavour) -> (Image, u32) {
    let tagged = name.and_then(|name| image_tag(name)?.strip_prefix("pg")?.split(['.', '-']).next()?.parse().ok());
    // The tag of an image of one's own may be its own version.
    let plain = || name.and_then(image_major).filter(|_| !resolver.is_written("version.postgresql"));
    let major = tagged.or_else(plain).unwrap_or_else(|| major(resolver));
    let licence = if flavour == Flavour::TimescaleDb { "" } else { "-oss" };
    let name = name.map_or_else(|| format!("timescale/timescaledb-ha:pg{major}{licence}"), str::to_owned);
    (Image::WithPatroni(name), major)
}

fn major(resolver: &mut Resolver<'_>) -> u32 {
    let version = &resolver.values.version.postgresql;
    let digits = version.find(|character: char| !character.is_ascii_digit()).unwrap_or(version.len());
    version[..digits].parse().unwrap_or_else(|_| {
        resolver
            .findings
            .report(&INVALID_VALUE, "version.postgresql", "`version.postgresql` must start with the major version")
            .help("write it like 17 or 17.5");
        STAND_IN_MAJOR
    })
}

fn existing_catalog(resolver: &mut Resolver<'_>, reference: &CatalogReference) -> Image {
    let kind = reference.kind.unwrap_or_else(|| {
        resolver
            .missing(&format!("{REFERENCE}.kind"), &format!("{REFERENCE}.name"))
            .help("set it to ImageCatalog or ClusterImageCatalog");
        CatalogKind::ClusterImageCatalog
    });
    Image::ExistingCatalog { kind, name: reference.name.clone() }
}

fn timescale_catalog(resolver: &mut Resolver<'_>, major: u32) -> Image {
    let values = resolver.values;
    if !values.image_catalog.create {
        resolver
            .missing("cluster.imageName", "imageCatalog.create")
            .help("TimescaleDB's default image needs a catalog: name an image or a catalog, or let it be created");
    }
    Image::TimescaleCatalog { version: TIMESCALEDB.version(resolver, &values.version.timescaledb, major) }
}
