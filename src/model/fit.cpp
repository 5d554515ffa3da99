#include "model/fit.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>

namespace joinsim::model {

// Gauss-Newton on the logarithms of the costs, with a Gaussian prior and Student-t weights.
Fit fit_costs(const std::vector<Measurement>& measurements, const Work& start, Trust trust) {
  constexpr int kIterations = 40;
  constexpr double kDegreesOfFreedom = 4, kLargestStep = 0.5;
  constexpr auto kSize = static_cast<Eigen::Index>(kCosts);
  const auto as_vector = [](const Work& work) { return Eigen::Map<const Eigen::VectorXd>(work.amounts.data(), kSize); };

  // The inverse of each^2 I + common^2 11'.
  const double own = trust.each * trust.each, shared = trust.common * trust.common;
  Eigen::MatrixXd prior = Eigen::MatrixXd::Constant(kSize, kSize, -shared / (own * (own + shared * kCosts)));
  prior.diagonal().array() += 1 / own;

  Eigen::VectorXd log_factors = Eigen::VectorXd::Zero(kSize);
  Eigen::MatrixXd precision = prior;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Eigen::VectorXd costs = as_vector(start).array() * log_factors.array().exp();
    precision = prior;
    Eigen::VectorXd gradient = -prior.lazyProduct(log_factors);
    for (const auto& measurement : measurements) {
      const Eigen::VectorXd parts = as_vector(measurement.work).cwiseProduct(costs);
      const double offset = measurement.scale - measurement.seconds;
      const double predicted = parts.sum() + offset;
      if (!(parts.sum() > 0) || !(predicted > 0) || !(measurement.scale > 0)) continue;
      const double miss = std::log(measurement.scale / predicted);
      const double surprise = iteration < kIterations / 4 ? 1 : miss * miss / (trust.noise * trust.noise);
      const double weight =
          measurement.weight * (kDegreesOfFreedom + 1) / (kDegreesOfFreedom + surprise) / (trust.noise * trust.noise);
      const Eigen::VectorXd slope = parts / predicted;
      precision += (weight * slope).lazyProduct(slope.transpose());
      gradient += weight * miss * slope;
    }
    const Eigen::VectorXd step = precision.llt().solve(gradient);
    log_factors += step * std::min(1.0, kLargestStep / std::max(step.cwiseAbs().maxCoeff(), 1e-12));
  }

  Fit fit;
  const auto solver = precision.llt();
  for (Eigen::Index i = 0; i < kSize; ++i) {
    const Eigen::VectorXd unit = Eigen::VectorXd::Unit(kSize, i);
    const Eigen::VectorXd column = solver.solve(unit);
    fit.costs.amounts[i] = start.amounts[i] * std::exp(log_factors[i]);
    fit.doubt.amounts[i] = std::sqrt(column[i]) / trust.each;
  }
  return fit;
}

}  // namespace joinsim::model
