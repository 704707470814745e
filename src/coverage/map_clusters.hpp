#pragma once

#include "channel/mean_gain.hpp"
#include "coverage/map_view.hpp"

namespace ltemimo {

/// A pixel in each lane, as one site sees it.
template <class Real>
struct MapBearing {
  Real east_m;
  Real north_m;
  Real position;  ///< In a `DistanceLaw`.
  Real azimuth_turns;
  Real zenith_turns;
};

/// The clusters that leave a site in one state: those of `find_clusters`, with a place in each lane.
template <class Real>
class MapClusters {
 public:
  /// Takes the centre of the clusters, and their median spreads.
  LTEMIMO_HOST_DEVICE void aim(const ConditionLaw& law, const DistanceLaw::State& tables, const MapBearing<Real>& to) {
    mean_lg_zsd_ = interpolate(tables.mean_lg_zsd, DistanceLaw::entries, to.position);
    zod_centre_turns_ =
        to.zenith_turns + interpolate(tables.zod_offset_deg, DistanceLaw::entries, to.position) * (1 / 360.0F);
    law_ = &law;
  }

  LTEMIMO_HOST_DEVICE void find(const SiteFields& site, int condition, float sigma_lg_zsd, const MapBearing<Real>& to) {
    const ClusterLaw& law = law_->clusters;
    Real fields[lsp::zsd + 1];
    LTEMIMO_ROLLED
    for (int i = 0; i <= lsp::zsd; ++i)
      fields[i] = i == lsp::k && !law.los ? Real{0} : site.large_scale[condition][i].at(to.east_m, to.north_m);
    const Real rice_db = law_->value(lsp::k, fields);
    const Real asd_turns = azimuth_spread_deg(law_->value(lsp::asd, fields)) * (1 / 360.0F);
    const Real zsd_turns =
        zenith_spread_deg(law_->normal(lsp::zsd, fields) * sigma_lg_zsd + mean_lg_zsd_) * (1 / 360.0F);
    direct_share_ = law.direct_share(rice_db);

    const auto numbers_of = [&](int cluster) {
      return ClusterNumbers<Real, Pick>{
          site.clusters, to.east_m / law.correlation_distance_m, to.north_m / law.correlation_distance_m, {cluster}};
    };
    Real total{0};
    Real strongest{0};
    for (int n = 0; n < law.count; ++n) {
      const auto numbers = numbers_of(n);
      const Complex<Real> normals = numbers.normals(ClusterField::power_and_aod);
      power_[n] = law.power(ClusterLaw::delay(numbers, Real{static_cast<float>(n)}), normals.re);
      aod_turns_[n] = normals.im;
      total += power_[n];
      strongest = at_least(strongest, power_[n]);
    }
    const Real scale = (Real{1} - direct_share_) / total;
    strongest = at_least(strongest * scale, power_[0] * scale + direct_share_);
    Real first_aod{0};
    Real first_zod{0};
    for (int n = 0; n < law.count; ++n) {
      const auto numbers = numbers_of(n);
      power_[n] *= scale;
      const Real weakness = ClusterLaw::weakness(n == 0 ? power_[0] + direct_share_ : power_[n], strongest);
      const Real aod = law.azimuth(weakness, rice_db, numbers.side(ClusterField::aod_side), aod_turns_[n]);
      const Real zod = law.zenith(weakness, rice_db, numbers.side(ClusterField::zod_side),
                                  numbers.normals(ClusterField::zod_and_aoa).re);
      if (n == 0 && law.los) {
        first_aod = aod;
        first_zod = zod;
      }
      aod_turns_[n] = to.azimuth_turns + (aod - first_aod) * asd_turns;
      zod_turns_[n] = zod_centre_turns_ + (zod - first_zod) * zsd_turns;
    }
  }

  /// As `gain_through`, after `find`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Polarised<Real> gain(const CellAntenna& antenna,
                                                         const PortResponse<Real>& direct) const {
    const ClusterLaw& law = law_->clusters;
    const Real within_turns = cluster_zsd_deg(mean_lg_zsd_) * (1 / 360.0F);
    Polarised<Real> sum;
    sum.add(direct, direct_share_, Real{0});
    for (int n = 0; n < law.count; ++n) {
      sum.add_cluster(antenna, aod_turns_[n], zod_turns_[n], Real{law.asd_deg / 360},
                      n % 2 == 0 ? within_turns : -within_turns, power_[n], law.cross_power);
    }
    return sum;
  }

  /// After `aim`: as if there were one cluster, with the median spreads and K.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Polarised<Real> rough_gain(const CellAntenna& antenna,
                                                               const PortResponse<Real>& direct,
                                                               const MapBearing<Real>& to) const {
    const float direct_share = law_->clusters.direct_share(law_->mean[lsp::k]);
    Polarised<Real> sum;
    sum.add(direct, Real{direct_share}, Real{0});
    sum.add_cluster(antenna, to.azimuth_turns, zod_centre_turns_, Real{azimuth_spread_deg(law_->mean[lsp::asd]) / 360},
                    zenith_spread_deg(mean_lg_zsd_) * (1 / 360.0F), Real{1 - direct_share}, law_->clusters.cross_power);
    return sum;
  }

 private:
  struct Pick {
    int cluster;
    LTEMIMO_HOST_DEVICE Real operator()(const float* row) const { return Real{row[cluster]}; }
  };

  const ConditionLaw* law_;
  Real mean_lg_zsd_;
  Real zod_centre_turns_;
  Real direct_share_;
  Real power_[max_clusters];
  Real aod_turns_[max_clusters];
  Real zod_turns_[max_clusters];
};

}  // namespace ltemimo
