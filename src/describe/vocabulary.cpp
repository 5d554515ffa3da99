#include "describe/vocabulary.h"

#include <sstream>
#include <string>
#include <unordered_map>

namespace joinsim::describe {
namespace {

constexpr std::size_t kShortestEnding = 4;

constexpr std::pair<Sense, const char*> kWordLists[]{
    {Sense::KeySuffix, "id key sk fk pk uuid guid ref"},
    {Sense::Numbering, "number num no nr nbr code cd"},
    {Sense::Filler, "col column field fld attr attribute var val value data unnamed tmp str int feature"},
    {Sense::TableKind, "dim dimension fact fct tbl table stg staging raw src lookup lkp ref master dataset data info"},
    {Sense::Amount,
     "quantity qty count cnt amount amt price cost total sum avg size weight length width height age score rating "
     "rank percent pct rate duration balance bound estimate fee tax discount"},
    {Sense::Position,
     "line linenumber seq sequence position pos index idx version revision year quarter month week day hour minute "
     "second"},
    {Sense::Person,
     "person user customer cust client member employee emp staff worker manager mgr supervisor boss owner author "
     "buyer seller sender recipient receiver patient doctor physician nurse student teacher pupil driver rider "
     "passenger guest visitor subscriber contact agent clerk cashier rep representative salesperson salesman "
     "assignee reporter reviewer approver creator editor operator admin player candidate applicant donor tenant "
     "holder cardholder payer payee beneficiary spouse guardian lead account profile actor artist technician "
     "engineer courier referrer follower friend citizen resident voter borrower attendee participant analyst "
     "director by"},
    {Sense::Superior,
     "parent manager mgr supervisor boss report referrer referred reply previous prev predecessor successor"},
    {Sense::Private,
     "email mail phone telephone tel mobile cell fax msisdn imei imsi ssn sin nino passport licence license iban "
     "bic swift card pan cvv pin password passwd pwd secret token credential cookie session hash salt signature "
     "apikey username login handle nickname nick alias surname forename firstname lastname fullname fname lname "
     "initial street address addr suite apartment zip zipcode postcode postal ip ipv mac hostname url uri "
     "useragent plate vin latitude longitude lat lon lng geohash"},
    {Sense::PersonFact,
     "birth birthday birthdate dob born death salary wage income bonus compensation payroll acctbal diagnosis"},
    {Sense::PersonAmount, "age balance bal pay earning weight height"},
    {Sense::Document, "passport national tax ssn social security citizen licence license insurance"},
    {Sense::NamePart, "first last middle full given family maiden display screen real legal preferred nick sur"},
    {Sense::Place, "country nation state province county city town region district territory continent"},
    {Sense::Occurrence, "event result action outcome rating instruction session"},
    {Sense::Prose,
     "comment note remark message msg text body content review feedback bio summary subject detail payload query "
     "memo description desc"},
    {Sense::Category,
     "country nation state province county city town region district territory continent zone area market locale "
     "language lang currency timezone status type kind category subcategory class subclass segment tier level "
     "grade band group brand color colour size mode method channel source medium platform device browser os "
     "priority severity flag indicator gender sex salutation role department dept division industry sector genre "
     "format unit uom container carrier mfgr manufact manufacturer make model material style season shift stage "
     "phase plan reason purpose action event result outcome rating potential instruct instruction frequency period "
     "weekday holiday weekend quarter month year day hour environment env version variant code iso sku education "
     "occupation marital"},
    {Sense::Thing,
     "school university park league hotel restaurant venue course project "
     "store shop branch outlet warehouse site center centre plant factory office location airport station port "
     "product item part article service company organization organisation team promotion promo campaign catalog "
     "page date time calendar airline"},
    {Sense::Label, "name title label abbreviation abbr abbrev"},
    {Sense::Time, "date time timestamp ts dt at epoch created updated"},
    {Sense::GivenName,
     "aaron abdul adam adrian ahmed aisha alan albert alejandro alex alexander alexandra ali alice alicia amanda "
     "amit amy ana andre andrea andrew angela anil ann anna anne anthony antonio arjun arthur ashley barbara ben "
     "benjamin beth betty bill bob brandon brenda brett brian bruce carl carla carlos carmen carol caroline "
     "catherine charle charlie chen chloe chris christian christina christine christopher claire clara cynthia dan "
     "daniel dave david deborah debra dennis diana diane diego dmitri donald donna dorothy dougla edward elena eli "
     "elizabeth ella emily emma eric erik erin ethan eva eve fatima felix fernando fiona francesco francisco frank "
     "fred gabriel gary george gerald giovanni giulia gloria grace greg gregory hannah han harold harry hassan "
     "heather heidi helen henry hiroshi hugo ian ibrahim igor ingrid irene isabel isabella ivan jack jacob jame "
     "jamie jan jane janet jason javier jean jeff jeffrey jennifer jeremy jerry jesse jessica jim joan joe johann "
     "john jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine "
     "kathleen keith kelly kenji kenneth kevin kim kimberly kumar kyle larry lar laura lauren lee leo li liam "
     "linda lisa luca lucy luis luke marco margaret maria marie mario mark marta martha martin mary matthew megan "
     "mei melissa mia michael michelle miguel mike mohamed mohammed muhammad nancy natalia nathan nichola nicole "
     "nina noah olga oliver olivia omar oscar pablo pamela patricia patrick paul paula pedro peter philip pierre "
     "priya rachel rahul raj ralph ravi raymond rebecca richard robert roger ronald rosa roy russell ruth ryan sam "
     "samantha samuel sandra sara sarah scott sean sergei sharon shirley simon sofia sophia sophie stefan "
     "stephanie stephen steve steven susan sven teresa terry thoma tim timothy tina tom tony tyler victor vincent "
     "walter wang wayne wei wendy william yuki zhang zoe smith johnson jone miller davis garcia rodriguez martinez "
     "wilson anderson taylor nguyen patel singh"},
    {Sense::CategoryValue,
     "yes no true false none null unknown other default active inactive enabled disabled open closed new old "
     "pending paid unpaid shipped delivered returned refunded cancelled canceled completed complete done failed "
     "failure success error ok warning info debug approved rejected draft published archived deleted created "
     "updated started running finished expired trial free basic standard premium pro plus enterprise business "
     "consumer corporate retail wholesale gold silver bronze platinum low medium high urgent critical normal small "
     "large extra regular express economy first second third male female single married divorced north south east "
     "west central online offline web mobile desktop tablet app android io window linux cash credit debit card air "
     "rail road sea ship truck mail click view purchase search login logout signup morning afternoon evening night "
     "breakfast lunch dinner daily weekly monthly yearly annual internal external public private red orange yellow "
     "green blue purple pink black white grey gray brown monday tuesday wednesday thursday friday saturday sunday "
     "january february march april may june july august september october november december spring summer autumn "
     "winter africa america asia europe oceania emea apac algeria argentina australia austria bangladesh belgium "
     "brazil canada chile china colombia czechia denmark egypt ethiopia finland france germany ghana greece "
     "hungary india indonesia iran iraq ireland israel italy japan kenya korea malaysia mexico morocco mozambique "
     "netherland nigeria norway pakistan peru philippine poland portugal romania russia arabia singapore spain "
     "sweden switzerland taiwan thailand turkey ukraine united usa vietnam zealand"},
};

unsigned bit_of(Sense sense) { return 1U << static_cast<unsigned>(sense); }

}  // namespace

bool has_sense(std::string_view word, Sense sense) {
  static const auto kSenses = [] {
    std::unordered_map<std::string, unsigned> senses;
    for (const auto& [own, list] : kWordLists) {
      std::istringstream words(list);
      for (std::string known; words >> known;) senses[known] |= bit_of(own);
    }
    return senses;
  }();
  const auto found = kSenses.find(std::string(word));
  return found != kSenses.end() && (found->second & bit_of(sense)) != 0;
}

bool ends_in_sense(std::string_view word, Sense sense) {
  if (has_sense(word, sense)) return true;
  for (std::size_t start = 2; start + kShortestEnding <= word.size(); ++start) {
    if (has_sense(word.substr(start), sense)) return true;
  }
  return false;
}

}  // namespace joinsim::describe
