#include "simgrid_peer.h"

#include <simgrid/s4u.hpp>

namespace joinsim::bench {

Seconds on_simgrid(const sim::ShuffleStage& stage) {
  namespace s4u = simgrid::s4u;
  xbt_log_control_set("root.thresh:critical");
  s4u::Engine engine("bench");
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"})
    s4u::Engine::set_config(setting);
  s4u::NetZone* zone = s4u::create_star_zone("cluster");
  std::vector<s4u::Host*> hosts;
  for (std::size_t i = 0; i < stage.hosts; ++i) {
    const std::string name = std::to_string(i);
    hosts.push_back(zone->create_host(name, 1)->seal());
    const s4u::Link* link = zone->create_split_duplex_link("link " + name, stage.link.value)->seal();
    zone->add_route(hosts[i]->get_netpoint(), nullptr, nullptr, nullptr, {{link, s4u::LinkInRoute::Direction::UP}},
                    true);
  }
  zone->seal();
  std::size_t next = 0;
  for (std::size_t slot = 0; slot < stage.hosts * stage.slots_per_host; ++slot) {
    s4u::Actor::create("slot", hosts[slot % stage.hosts], [&, own = slot % stage.hosts] {
      while (next < stage.reducers.size()) {
        const Bytes size = stage.reducers[next++];
        std::vector<s4u::CommPtr> fetches;
        for (std::size_t sender = 0; sender < stage.hosts; ++sender) {
          if (sender != own)
            fetches.push_back(s4u::Comm::sendto_async(
                hosts[sender], hosts[own], static_cast<std::uint64_t>(size.value * stage.host_shares[sender])));
        }
        for (const auto& fetch : fetches) fetch->wait();
        s4u::this_actor::sleep_for((size / stage.computing).value);
      }
    });
  }
  engine.run();
  return Seconds(s4u::Engine::get_clock());
}

}  // namespace joinsim::bench
