//! The PostgreSQL image, named outright or through a catalog.

use super::common::{conflict, unique};
use super::limits::OUT_OF_RANGE;
use super::{Cluster, Family, Input, Resource};
use crate::cnpg::{self, CatalogKind, ImageCatalogSpec, OperatorVersion};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family {
    rules: &[
        &INVALID_IMAGE,
        &UNVERSIONED_IMAGE,
        &UNSUPPORTED_MAJOR,
        &CATALOG_LACKS_MAJOR,
        &IMAGE_WITHOUT_BARMAN,
        &FOREIGN_IMAGE_USER,
    ],
    check,
};

pub const INVALID_IMAGE: Rule = Rule {
    id: "invalid-image",
    severity: Severity::Error,
    summary: "An image's name is not one that can be pulled",
    explanation: "An image is `HOST/PATH:TAG`, with no scheme and no spaces. Its path is in lower case, and its tag is \
                  letters, digits, `_`, `.` and `-`. Any other text is admitted, and its pods never start.",
    wrong: "cluster:\n  imageName: \"https://registry.example.com/postgresql:16.9\"\n",
    right: "cluster:\n  imageName: \"registry.example.com/postgresql:16.9\"\n",
};

const UNVERSIONED_IMAGE: Rule = Rule {
    id: "unversioned-image",
    severity: Severity::Error,
    summary: "The image's tag does not start with a PostgreSQL version",
    explanation: "The operator reads the major version from the tag, to tell a minor update from an upgrade. It \
                  refuses `latest`, a digest alone, and any tag that does not start with a number. A tag and a digest \
                  together are fine, and an image catalog takes any tag.",
    wrong: "cluster:\n  imageName: \"ghcr.io/cloudnative-pg/postgresql:latest\"\n",
    right: "cluster:\n  imageName: \"ghcr.io/cloudnative-pg/postgresql:16.9\"\n",
};

const UNSUPPORTED_MAJOR: Rule = Rule {
    id: "unsupported-major",
    severity: Severity::Error,
    summary: "The operator does not run this major version of PostgreSQL",
    explanation: "The operator refuses PostgreSQL 12 and older. It still admits 13, but supports only 14 and later \
                  from its release 1.29 on.",
    wrong: "version:\n  postgresql: \"12\"\n",
    right: "version:\n  postgresql: \"17\"\n",
};

const CATALOG_LACKS_MAJOR: Rule = Rule {
    id: "catalog-lacks-major",
    severity: Severity::Error,
    summary: "The image catalog has no image for the cluster's major version",
    explanation: "The cluster is admitted, but the operator finds no image and creates no pod.",
    wrong: "version:\n  postgresql: \"17\"\nimageCatalog:\n  images: [{major: 16, image: \"example.com/pg:16.9\"}]\n",
    right: "version:\n  postgresql: \"17\"\nimageCatalog:\n  images: [{major: 17, image: \"example.com/pg:17.5\"}]\n",
};

const IMAGE_WITHOUT_BARMAN: Rule = Rule {
    id: "image-without-barman",
    severity: Severity::Warning,
    summary: "In-tree backups are used with an image that has no Barman",
    explanation: "The operator runs `barman-cloud` inside the PostgreSQL container, and the `minimal` and `standard` \
                  images do not carry it. Archiving then fails, and WAL piles up until the volume is full. The plugin \
                  brings its own copy.",
    wrong: "\
cluster:
  imageName: \"ghcr.io/cloudnative-pg/postgresql:16-minimal-trixie\"
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
",
    right: "\
cluster:
  imageName: \"ghcr.io/cloudnative-pg/postgresql:16-system-trixie\"
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
",
};

const FOREIGN_IMAGE_USER: Rule = Rule {
    id: "foreign-image-user",
    severity: Severity::Warning,
    summary: "Timescale's image is run as a user that it does not have",
    explanation: "The operator runs PostgreSQL as the user 26, and in `timescale/timescaledb-ha` the user `postgres` \
                  is 1000. initdb stops when it cannot look its user up, and the ids cannot be changed afterwards.",
    wrong: "imageCatalog:\n  images: [{major: 16, image: \"timescale/timescaledb-ha:pg16\"}]\n",
    right: "\
imageCatalog:
  images: [{major: 16, image: \"timescale/timescaledb-ha:pg16\"}]
cluster: {postgresUID: 1000, postgresGID: 1000}
",
};

const OPERATOR_USER: i64 = 26;

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        check_image_name(cluster, findings);
        check_major(cluster, input, findings);
        check_catalog_reference(cluster, input, findings);
    }
    for pooler in &input.poolers {
        if pooler.spec.pgbouncer.image.as_deref().is_some_and(is_invalid) {
            report_invalid(pooler.at("pgbouncer.image"), findings);
        }
    }
    for catalog in input.catalogs.iter().chain(&input.cluster_catalogs) {
        check_catalog(catalog, findings);
    }
}

fn is_invalid(image: &str) -> bool {
    !image.is_empty() && !cnpg::is_image_reference(image)
}

fn report_invalid(place: Place, findings: &mut Findings) {
    findings
        .report(&INVALID_IMAGE, place, "this does not make the name of an image")
        .help("an image is `HOST/PATH:TAG`: a lower-case path, and a tag of letters, digits, `_`, `.` and `-`");
}

fn check_image_name(cluster: &Cluster, findings: &mut Findings) {
    let Some(image) = cluster.spec.image_name.as_deref() else { return };
    if cluster.spec.image_catalog_ref.is_some() {
        // The CRD's rule counts an empty name too.
        conflict(findings, cluster.at("imageName"), cluster.at("imageCatalogRef"));
    } else if is_invalid(image) {
        report_invalid(cluster.at("imageName"), findings);
    } else if !image.is_empty() && cnpg::image_major(image).is_none() {
        let message = match cnpg::image_tag(image) {
            Some(tag) => format!("the tag `{tag}` does not start with a PostgreSQL version"),
            None => "the image has no tag, so the operator cannot tell its version".to_owned(),
        };
        findings
            .report(&UNVERSIONED_IMAGE, cluster.at("imageName"), message)
            .help("use a tag such as `17.5`, with a digest after it if you like, or list the image in a catalog");
    } else {
        check_barman(cluster, image, || cluster.at("imageName"), findings);
    }
}

fn check_major(cluster: &Cluster, input: &Input, findings: &mut Findings) {
    let Some(major) = cluster.spec.major() else { return };
    let message = match major {
        ..13 => format!("the operator refuses PostgreSQL {major}"),
        13 if input.context.operator.is_at_least(OperatorVersion::line(29)) => {
            format!("operator {} admits PostgreSQL 13, but no longer supports it", input.context.operator)
        }
        _ => return,
    };
    findings.report(&UNSUPPORTED_MAJOR, cluster.at_major(), message).help("use 14 or later").warning_if(major == 13);
}

fn check_catalog_reference(cluster: &Cluster, input: &Input, findings: &mut Findings) {
    let Some(reference) = &cluster.spec.image_catalog_ref else { return };
    let Some(catalog) = input.catalog(cluster, reference.kind, &reference.name) else { return };
    let images = &catalog.spec.images;
    if let Some(index) = images.iter().position(|image| image.major == reference.major) {
        let (image, place) = (&images[index].image, || catalog.at(format!("images[{index}].image")));
        if is_invalid(image) {
            report_invalid(place(), findings);
        }
        check_barman(cluster, image, place, findings);
        check_user(cluster, image, place, findings);
    } else {
        let majors: Vec<String> = images.iter().map(|image| image.major.to_string()).collect();
        let message = format!("the catalog `{}` has no image for PostgreSQL {}", catalog.name, reference.major);
        findings
            .report(&CATALOG_LACKS_MAJOR, cluster.at_major(), message)
            .related(catalog.at("images"), format!("has {}", majors.join(", ")))
            .help(format!("add an image with `major: {}`, or choose a major that it has", reference.major));
    }
}

/// The tags of these images start with `pg`, so only a catalog can name them.
fn check_user(cluster: &Cluster, image: &str, place: impl Fn() -> Place, findings: &mut Findings) {
    if image.contains("timescale/timescaledb-ha:") && cluster.spec.postgres_uid.is_none_or(|id| id == OPERATOR_USER) {
        findings
            .report(&FOREIGN_IMAGE_USER, cluster.at("postgresUID"), "Timescale's image has no user 26 to run as")
            .related(place(), "has the user 1000")
            .help("set `postgresUID` and `postgresGID` to 1000");
    }
}

fn check_barman(cluster: &Cluster, image: &str, place: impl Fn() -> Place, findings: &mut Findings) {
    let spec = &cluster.spec;
    let Some(flavor) = cnpg::image_tag(image).and_then(cnpg::lean_variant) else { return };
    let store = match spec.external_clusters.iter().position(|external| external.barman_object_store.is_some()) {
        _ if spec.in_tree_store().is_some() => cluster.at("backup.barmanObjectStore"),
        Some(index) => cluster.at(format!("externalClusters[{index}].barmanObjectStore")),
        None => return,
    };
    findings
        .report(
            &IMAGE_WITHOUT_BARMAN,
            place(),
            format!("a `{flavor}` image has no Barman to reach object storage with"),
        )
        .related(store, "needs Barman in the image")
        .help("use a `system` image, or the Barman Cloud plugin");
}

fn check_catalog(catalog: &Resource<ImageCatalogSpec>, findings: &mut Findings) {
    let ImageCatalogSpec { images, component_images } = &*catalog.spec;
    if !(1..=8).contains(&images.len()) {
        findings.report(&OUT_OF_RANGE, catalog.at("images"), "a catalog holds from 1 to 8 images").on_key();
    }
    if component_images.len() > 32 {
        findings.report(&OUT_OF_RANGE, catalog.at("componentImages"), "a catalog holds at most 32 of these").on_key();
    }
    unique(findings, "major", images.iter().map(|it| it.major), |i| catalog.at(format!("images[{i}].major")));
    let keys = component_images.iter().map(|it| &it.key);
    unique(findings, "key", keys, |i| catalog.at(format!("componentImages[{i}].key")));
    for (index, image) in images.iter().enumerate() {
        let place = |i| catalog.at(format!("images[{index}].extensions[{i}].name"));
        unique(findings, "extension", image.extensions.iter().map(|it| &it.name), place);
    }
}

impl<'a> Input<'a> {
    /// The catalog that `from` refers to, if it is in the input.
    pub(super) fn catalog<From>(
        &self,
        from: &Resource<From>,
        kind: CatalogKind,
        name: &str,
    ) -> Option<&Resource<'a, ImageCatalogSpec>> {
        match kind {
            CatalogKind::ImageCatalog => self.catalogs.referred_to(from, name),
            CatalogKind::ClusterImageCatalog => self.cluster_catalogs.iter().find(|catalog| catalog.name == name),
        }
    }
}
