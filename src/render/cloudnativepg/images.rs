//! Image catalogs, and the Cluster's reference to one.

use minijinja::context;
use serde::Serialize;

use crate::cnpg::CatalogKind;
use crate::release::{Image, Release};
use crate::render::metadata::Metadata;
use crate::render::template::{template, tree};
use crate::render::{Origin, Rendered, TemplateError};
use crate::yaml::{Node, Value};

const TIMESCALE_CATALOG: &str = "timescaledb-ha";
const TIMESCALE_MAJORS: std::ops::RangeInclusive<u32> = 12..=18;

#[derive(Serialize)]
pub(super) struct Reference {
    kind: CatalogKind,
    name: String,
    major: u32,
}

pub(super) fn reference(release: &Release) -> Option<Reference> {
    let (kind, name) = match &release.image {
        Image::Named(_) | Image::Default(_) | Image::WithPatroni(_) => return None,
        Image::ExistingCatalog { kind, name } => (*kind, name.clone()),
        Image::OwnCatalog => (CatalogKind::ImageCatalog, release.names.full.clone()),
        Image::TimescaleCatalog { .. } => (CatalogKind::ImageCatalog, release.names.of(TIMESCALE_CATALOG)),
    };
    Some(Reference { kind, name, major: release.major })
}

pub(super) fn catalogs(release: &Release, rendered: &mut Rendered) -> Result<(), TemplateError> {
    let catalog = &release.values.image_catalog;
    let (origin, name, images) = if catalog.create && !catalog.images.is_empty() {
        (Origin::Spec("imageCatalog"), release.names.full.clone(), release.written("imageCatalog.images").copy())
    } else if let Image::TimescaleCatalog { version } = &release.image {
        let image = |major| {
            let name = format!("timescale/timescaledb-ha:pg{major}-ts{version}");
            Node::from_iter([("major", Node::plain(major)), ("image", Node::text(name))])
        };
        let images = Value::List(TIMESCALE_MAJORS.map(image).collect()).into();
        (Origin::Section("version.timescaledb"), release.names.of(TIMESCALE_CATALOG), Some(images))
    } else {
        return Ok(());
    };
    let body = template!("cloudnativepg/image-catalog.yaml").fill(context! {
        metadata => Metadata::named(release, name).done(),
        images => tree(images),
        components => tree(release.written("imageCatalog.componentImages").copy()),
    })?;
    rendered.add(origin, body);
    Ok(())
}
